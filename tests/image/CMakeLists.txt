abibot_test(image abibot::image abibot::oci abibot::review_image abibot::sandbox abibot::system abibot::text
            PkgConfig::archive)
