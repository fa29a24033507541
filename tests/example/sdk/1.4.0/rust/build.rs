fn main() {
    cc::Build::new().cpp(true).std("c++17").file("wrapper.cpp").compile("wrapper");
    println!("cargo:rustc-link-lib=ferry");
}
