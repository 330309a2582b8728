from nlk_cli.main import main

main()
