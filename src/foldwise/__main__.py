from foldwise.cli.commands import main

main()
