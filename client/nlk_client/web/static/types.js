/**
 * What the gateway sends: see view.py, dialogs.py and words.py. Only the type checker reads this.
 *
 * @typedef {{action: string, name?: string, turn?: number, values?: Record<string, string>}} Tap
 * @typedef {{label: string, action: string, name: string, kind: string}} Button
 * @typedef {{move: string, turn: number, label: string, suggested: boolean}} Move
 * @typedef {{text: string, tone: string}} Line
 * @typedef {{address: string, image: string, text: string}} Invitation
 * @typedef {{language?: string, pace?: number, lessons?: boolean}} Settings
 * @typedef {{text: string, retry: boolean, askPassword?: boolean, askTable?: boolean}} Failure
 * @typedef {{card: string, trump: boolean, idle: boolean, move: Move | null}} Held
 * @typedef {{values: number[], marks: number[], current: number | null, title: string, lines: string[]}} Panel
 * @typedef {{step: number, seconds: number, cards: {card: string, from: string, to: string}[]}} Travel
 *
 * @typedef {object} Seat
 * @property {string} name
 * @property {string[]} notes
 * @property {string} role
 * @property {string} status
 * @property {boolean} [own]
 * @property {boolean} [bot]
 * @property {string} [place] only in a game, like the rest
 * @property {number} [count]
 * @property {string} [countText]
 * @property {string | null} [top]
 * @property {string[] | null} [cards] where hands are open
 * @property {boolean} [waiting]
 * @property {Move | null} [move]
 *
 * @typedef {{talon: number, talonText: string, drawn: string | null}
 *   | {bout: string[], trump: string} | {lines: Line[], leftWith: string[]}} Centre
 *
 * @typedef {object} Form
 * @property {{name: string, title: string, value: string, options: [string, string][]}[]} fields
 * @property {Button} button
 * @property {string} [nameLabel]
 *
 * @typedef {object} Block
 * @property {string} [heading]
 * @property {string} [text]
 * @property {string} [note]
 * @property {string} [problem]
 * @property {string[][]} [rows]
 * @property {Button[]} [buttons]
 * @property {Form} [form]
 * @property {Invitation} [invitation]
 *
 * @typedef {{name: string, title: string, blocks: Block[]}} Dialog
 *
 * @typedef {Record<"language" | "about" | "name" | "password" | "table" | "join" | "watch"
 *   | "newcomer" | "offline" | "unreachable" | "taken" | "here" | "menu" | "close" | "moves"
 *   | "chat" | "say" | "send" | "hand", string>
 *   & Record<"languages" | "ranks" | "suits", Record<string, string>>
 *   & {maxName: number, maxChat: number}} Words
 *
 * @typedef {object} View
 * @property {{title: string, notes: string[]}} bar
 * @property {{text: string, button: Button | null} | null} banner
 * @property {Seat[]} seats clockwise, from the one at the bottom
 * @property {Centre} centre
 * @property {Held[] | null} hand
 * @property {{kind: string, text: string, moves: Move[], buttons: Button[]} | null} call
 * @property {string} clock
 * @property {Button[]} buttons
 * @property {Line[]} log
 * @property {{lines: [string, string][], count: number}} chat
 * @property {{text: string, button: Button} | ""} lesson
 * @property {Panel | null} panel
 * @property {Travel | null} travel
 * @property {Dialog | null} dialog
 * @property {Invitation | null} invitation
 * @property {string} query
 * @property {Settings} settings
 * @property {Words} words
 */
export {};
