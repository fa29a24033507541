abibot_library(local_environment abibot::archive abibot::elf abibot::environment abibot::image abibot::model
               abibot::sandbox abibot::sources abibot::system abibot::text abibot::wheel)
