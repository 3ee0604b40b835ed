from collatio.cli import main

main()
