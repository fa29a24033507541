abibot_test(python abibot::archive abibot::python_sources abibot::sandbox abibot::text ZLIB::ZLIB)
