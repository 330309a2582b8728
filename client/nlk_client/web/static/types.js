// The messages between the page and its gateway, which ../messages.py explains.
// Only the type checker reads this file. Do not edit it: run `python -m tests.support.page_types`.

/**
 * @typedef {"none" | "trumps" | "all"} Aids
 */

/**
 * @typedef {object} PageSettings
 * @property {string} [language]
 * @property {number} [pace]
 * @property {boolean} [bell]
 * @property {Aids} [aids]
 * @property {boolean} [drill]
 * @property {boolean} [lessons]
 * @property {Array<string>} [lessonsGiven]
 */

/**
 * @typedef {object} Entry
 * @property {string | null} [name]
 * @property {string | null} [password]
 * @property {string | null} [table]
 * @property {boolean} [private]
 * @property {string} [fragment]
 * @property {boolean} [watch]
 * @property {boolean} [solo]
 * @property {"" | "learn" | "my_games" | "play_bots"} [action]
 * @property {string} [argument]
 * @property {boolean} [abandon]
 * @property {"" | "ask" | "new"} [claim]
 * @property {string} [code]
 * @property {boolean} [noSocket]
 * @property {string} [version]
 * @property {Array<string>} [languages]
 * @property {PageSettings} [settings]
 */

/**
 * @typedef {object} Tap
 * @property {string} action
 * @property {string} [argument]
 * @property {number} [turn]
 * @property {Record<string, string>} [values]
 * @property {number} [number]
 */

/**
 * @typedef {object} Words
 * @property {string} language
 * @property {Record<string, string>} languages
 * @property {string} about
 * @property {string} name
 * @property {string} password
 * @property {string} table
 * @property {string} join
 * @property {string} watch
 * @property {string} learn
 * @property {string} learnNote
 * @property {string} playBots
 * @property {string} myGames
 * @property {string} nameMissing
 * @property {string} learnersName
 * @property {string} abandon
 * @property {string} backToGame
 * @property {string} television
 * @property {string} televisionName
 * @property {string} playedBefore
 * @property {string} whoAreYou
 * @property {string} code
 * @property {string} codeMissing
 * @property {string} useCode
 * @property {string} askOperator
 * @property {string} somebodyElse
 * @property {string} cancel
 * @property {string} share
 * @property {string} copy
 * @property {string} copied
 * @property {string} notCopied
 * @property {string} linkMayChange
 * @property {string} noSocket
 * @property {string} notSent
 * @property {string} score
 * @property {string} reactions
 * @property {string} offline
 * @property {string} unreachable
 * @property {string} incomplete
 * @property {string} taken
 * @property {string} here
 * @property {string} menu
 * @property {string} close
 * @property {string} moves
 * @property {string} chat
 * @property {string} say
 * @property {string} send
 * @property {string} hand
 * @property {Record<string, string>} ranks
 * @property {Record<string, string>} suits
 * @property {number} maxName
 * @property {number} maxChat
 */

/**
 * @typedef {object} Greeting
 * @property {Words} words
 * @property {string} name
 * @property {boolean} returning
 */

/**
 * @typedef {object} Failure
 * @property {string} text
 * @property {boolean} retry
 * @property {boolean} askPassword
 * @property {boolean} askTable
 * @property {boolean} askAbandon
 * @property {boolean} askWho
 * @property {number} number
 */

/**
 * @typedef {object} Outcome
 * @property {Failure | null} [failure]
 */

/**
 * @typedef {object} Button
 * @property {string} label
 * @property {string} action
 * @property {string} argument
 * @property {string} key
 * @property {"" | "chosen" | "danger" | "primary" | "state"} kind
 */

/**
 * @typedef {object} Bar
 * @property {string} title
 * @property {Array<string>} notes
 * @property {number | null} progress
 * @property {Button | null} button
 */

/**
 * @typedef {object} Callout
 * @property {"lesson" | "news" | "offline" | "stopped" | "warning"} kind
 * @property {string} text
 * @property {Button | null} button
 * @property {string} timer
 * @property {Button | null} otherButton
 */

/**
 * @typedef {object} LobbySeat
 * @property {"LobbySeat"} type
 * @property {string} name
 * @property {boolean} own
 * @property {boolean} bot
 * @property {Array<string>} notes
 * @property {"away" | "empty" | "ready" | "unready"} role
 * @property {string} status
 */

/**
 * @typedef {object} MoveOffer
 * @property {string} move
 * @property {number} turn
 * @property {string} label
 * @property {boolean} suggested
 */

/**
 * @typedef {object} GameSeat
 * @property {"GameSeat"} type
 * @property {string} name
 * @property {boolean} own
 * @property {Array<string>} notes
 * @property {"attacks" | "away" | "dealer" | "defends" | "loses" | "out" | null} role
 * @property {string} status
 * @property {string} place
 * @property {number} count
 * @property {string} countText
 * @property {string | null} top
 * @property {Array<string> | null} cards
 * @property {boolean} waiting
 * @property {MoveOffer | null} move
 */

/**
 * @typedef {object} Talon
 * @property {"Talon"} type
 * @property {number} count
 * @property {string} countText
 * @property {string | null} drawn
 * @property {MoveOffer | null} move
 */

/**
 * @typedef {object} Bout
 * @property {"Bout"} type
 * @property {Array<string>} cards
 * @property {string} trump
 */

/**
 * @typedef {"plain" | "strong" | "quiet" | "notice" | "talk" | "warning"} Tone
 */

/**
 * @typedef {object} Line
 * @property {string} text
 * @property {Tone} tone
 */

/**
 * @typedef {object} PodiumStep
 * @property {number} place
 * @property {Array<string>} names
 * @property {string} text
 */

/**
 * @typedef {object} Podium
 * @property {"podium"} type
 * @property {Array<PodiumStep>} steps
 */

/**
 * @typedef {object} Interval
 * @property {"Interval"} type
 * @property {Array<Line>} lines
 * @property {Array<string>} losersCards
 * @property {Podium | null} podium
 */

/**
 * @typedef {object} HeldCard
 * @property {string} card
 * @property {boolean} trump
 * @property {boolean} unplayable
 * @property {MoveOffer | null} move
 */

/**
 * @typedef {object} Call
 * @property {"move" | "throw" | "wait"} kind
 * @property {string} text
 * @property {Array<MoveOffer>} moves
 * @property {Array<Button>} buttons
 * @property {number | null} forcedAfter
 */

/**
 * @typedef {object} Clock
 * @property {string} text
 * @property {number} milliseconds
 * @property {boolean} running
 * @property {number} deadline
 */

/**
 * @typedef {object} Rows
 * @property {"rows"} type
 * @property {Array<string>} headings
 * @property {Array<Array<string>>} rows
 */

/**
 * @typedef {object} NumberedLine
 * @property {number} number
 * @property {string} text
 * @property {Tone} tone
 * @property {string} [speaker]
 * @property {boolean} [reaction]
 */

/**
 * @typedef {object} NewLines
 * @property {Array<NumberedLine>} lines
 * @property {boolean} replace
 * @property {number} keep
 */

/**
 * @typedef {object} Flight
 * @property {string} card
 * @property {string} source
 * @property {string} target
 */

/**
 * @typedef {object} Travel
 * @property {number} step
 * @property {number} seconds
 * @property {Array<Flight>} flights
 */

/**
 * @typedef {object} ReviewPanel
 * @property {string} title
 * @property {Array<number>} values
 * @property {Array<number>} marks
 * @property {number | null} current
 * @property {Array<string>} lines
 */

/**
 * @typedef {object} Heading
 * @property {"heading"} type
 * @property {string} text
 */

/**
 * @typedef {object} Paragraph
 * @property {"paragraph"} type
 * @property {string} text
 */

/**
 * @typedef {object} Problem
 * @property {"problem"} type
 * @property {string} text
 */

/**
 * @typedef {object} Lines
 * @property {"lines"} type
 * @property {Array<string>} lines
 */

/**
 * @typedef {object} Example
 * @property {Array<string>} lying
 * @property {string | null} played
 * @property {string} caption
 * @property {"" | "allowed" | "forbidden"} verdict
 * @property {string} words
 */

/**
 * @typedef {object} Examples
 * @property {"examples"} type
 * @property {Array<Example>} examples
 */

/**
 * @typedef {object} QrCode
 * @property {"qrcode"} type
 * @property {string} address
 * @property {string} text
 * @property {string} image
 */

/**
 * @typedef {object} Item
 * @property {"item"} type
 * @property {string} text
 * @property {string} note
 * @property {Array<Button>} buttons
 */

/**
 * @typedef {object} Buttons
 * @property {"buttons"} type
 * @property {Array<Button>} buttons
 */

/**
 * @typedef {object} TextField
 * @property {"textfield"} type
 * @property {string} name
 * @property {string} title
 * @property {number} maxLength
 */

/**
 * @typedef {object} Option
 * @property {string} value
 * @property {string} label
 */

/**
 * @typedef {object} ChoiceField
 * @property {"choicefield"} type
 * @property {string} name
 * @property {string} title
 * @property {string} value
 * @property {Array<Option>} options
 */

/**
 * @typedef {object} Form
 * @property {"form"} type
 * @property {Array<TextField | ChoiceField>} fields
 * @property {Button} button
 */

/**
 * @typedef {object} Dialog
 * @property {string} name
 * @property {string} title
 * @property {Array<Heading | Paragraph | Problem | Lines | Examples | Podium | Rows | QrCode | Item | Buttons | Form>} blocks
 */

/**
 * @typedef {object} Splash
 * @property {"lost" | "over" | "safe" | "trumps"} kind
 * @property {string} title
 * @property {string} text
 * @property {string | null} card
 */

/**
 * @typedef {object} Announcements
 * @property {Array<string>} news
 * @property {Array<string>} remarks
 * @property {Splash | null} splash
 * @property {number} number
 */

/**
 * @typedef {object} View
 * @property {"learn" | "play" | "review" | "watch"} mode
 * @property {Bar} bar
 * @property {Callout | null} banner
 * @property {Array<LobbySeat | GameSeat>} seats
 * @property {Talon | Bout | Interval} centre
 * @property {Array<HeldCard> | null} hand
 * @property {Call | null} call
 * @property {Clock | null} clock
 * @property {string} note
 * @property {Array<Button>} buttons
 * @property {Array<string>} reactions
 * @property {Rows | null} score
 * @property {NewLines} log
 * @property {NewLines} chat
 * @property {Callout | null} lesson
 * @property {Travel | null} travel
 * @property {ReviewPanel | null} panel
 * @property {Dialog | null} dialog
 * @property {Record<string, Dialog>} previews
 * @property {QrCode | null} invitation
 * @property {string} query
 * @property {PageSettings} settings
 * @property {Words} words
 * @property {Announcements | null} announcements
 * @property {number} lastTap
 */

/**
 * @typedef {object} Taken
 * @property {boolean} taken
 */

/**
 * @typedef {object} Ended
 * @property {Failure} ending
 */

export {};
