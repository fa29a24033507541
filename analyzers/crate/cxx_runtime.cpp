#include "analyzers/crate/cxx_bridge.hpp"

namespace abibot {

std::string_view cxx_runtime_header() {
  return R"(#pragma once
#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iosfwd>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>
#include <sys/types.h>
#define __abibot_range(T) \
  using value_type = T; using iterator = T*; using const_iterator = const T*; \
  std::size_t size() const; std::size_t length() const; bool empty() const; \
  const T* cbegin() const; const T* cend() const;
#define __abibot_access(T, qualifier) \
  T* data() qualifier; T* begin() qualifier; T* end() qualifier; T& front() qualifier; T& back() qualifier; \
  T& at(std::size_t) qualifier; T& operator[](std::size_t) qualifier;
#define __abibot_text(S) \
  S(); S(const std::string&); S(const char*); S(const char*, std::size_t); explicit operator std::string() const; \
  __abibot_range(char) const char* data() const; const char* begin() const; const char* end() const; \
  bool operator==(const S&) const; bool operator!=(const S&) const; bool operator<(const S&) const; \
  friend std::ostream& operator<<(std::ostream&, const S&);
namespace rust {
using u8 = std::uint8_t; using u16 = std::uint16_t; using u32 = std::uint32_t; using u64 = std::uint64_t;
using i8 = std::int8_t; using i16 = std::int16_t; using i32 = std::int32_t; using i64 = std::int64_t;
using usize = std::size_t; using isize = ssize_t; using f32 = float; using f64 = double;
struct String { __abibot_text(String) const char* c_str(); template <class... A> static String lossy(A&&...); };
struct Str { __abibot_text(Str) Str(const String&); };
template <class T> struct Slice {
  Slice(); Slice(T*, std::size_t); template <class C> explicit Slice(C&);
  __abibot_range(T) __abibot_access(T, const)
};
template <class T> struct Vec {
  Vec(); Vec(std::initializer_list<T>);
  __abibot_range(T) __abibot_access(T, ) __abibot_access(const T, const)
  std::size_t capacity() const; void reserve(std::size_t); void truncate(std::size_t); void clear();
  void push_back(const T&); void push_back(T&&); template <class... A> void emplace_back(A&&...);
};
template <class T> struct Box {
  using element_type = T;
  explicit Box(const T&); explicit Box(T&&); T* operator->() const; T& operator*() const; T* into_raw();
  static Box from_raw(T*); template <class... A> static Box in_place(A&&...);
};
template <class> struct Fn;
template <class R, class... A> struct Fn<R(A...)> { R operator()(A...) const; Fn operator*() const; };
struct Error : std::exception { const char* what() const noexcept override; };
struct Opaque {};
template <class T> struct IsRelocatable : std::false_type {};
using string = String; using str = Str; using error = Error;
template <class T> using slice = Slice<T>; template <class T> using vec = Vec<T>;
template <class T> using box = Box<T>; template <class T> using fn = Fn<T>;
}
)";
}

}  // namespace abibot
