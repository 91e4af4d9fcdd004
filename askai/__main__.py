from askai.cli import main

main()
