abibot_test(python abibot::python_sources abibot::archive abibot::version ZLIB::ZLIB)
