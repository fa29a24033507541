abibot_test(image abibot::environment abibot::image abibot::oci abibot::rules abibot::sandbox abibot::system
            abibot::text abibot::verify PkgConfig::archive)
