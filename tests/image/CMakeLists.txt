abibot_test(image abibot::archive abibot::config abibot::elf abibot::image abibot::oci abibot::review_image
            PkgConfig::archive)
