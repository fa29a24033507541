abibot_test(elf abibot::archive abibot::elf abibot::sandbox)
