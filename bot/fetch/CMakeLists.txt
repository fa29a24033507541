abibot_program(abibot-fetch abibot::python_sources abibot::sandbox abibot::sources PkgConfig::git2)
