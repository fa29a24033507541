abibot_program(abibot-parse abibot_all)
abibot_entries(abibot-parse tasks)
