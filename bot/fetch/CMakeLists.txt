abibot_program(abibot-fetch abibot::sources abibot::support PkgConfig::git2)
