abibot_program(abibot-fetch abibot::python_sources abibot::sources abibot::support PkgConfig::git2)
