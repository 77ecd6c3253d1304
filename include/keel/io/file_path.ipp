#pragma once

#include <keel/io/file_path.hpp>

#if defined(_WIN32)
#include <filesystem>
#include <string_view>
#endif

namespace keel::inline KEEL_ABI {

file_path::file_path(const char* text) {
    assign(text, std::char_traits<char>::length(text));
}

file_path::file_path(const std::string& text) {
    assign(text.data(), text.size());
}

error detail::with_file(const error& failure, const file_path& path) {
    error named = failure;
    named.set_file(path.text());
    return named;
}

#if defined(_WIN32)

// Each standard library has its own rule for the encoding of `char` here, so it does the work.

std::string file_path::text() const {
    const std::u8string utf8 = std::filesystem::path{native_}.u8string();
    return {utf8.begin(), utf8.end()};
}

void file_path::assign(const char* text, std::size_t size) {
    native_ = std::filesystem::path{std::string_view{text, size}}.native();
}

void file_path::assign(const wchar_t* text, std::size_t size) {
    native_.assign(text, size);
}

void file_path::assign(const char8_t* text, std::size_t size) {
    native_ = std::filesystem::path{std::u8string_view{text, size}}.native();
}

void file_path::assign(const char16_t* text, std::size_t size) {
    native_.assign(text, text + size);
}

void file_path::assign(const char32_t* text, std::size_t size) {
    native_ = std::filesystem::path{std::u32string_view{text, size}}.native();
}

#else

// A native path is bytes. Wider strings become UTF-8, as in std::filesystem::path.

std::string file_path::text() const {
    return native_;
}

void file_path::assign(const char* text, std::size_t size) {
    native_.append(text, size);
}

void file_path::assign(const wchar_t* text, std::size_t size) {
    for (std::size_t index = 0; index < size; ++index) {
        detail::append_character(native_, static_cast<char32_t>(text[index]));
    }
}

void file_path::assign(const char8_t* text, std::size_t size) {
    assign(reinterpret_cast<const char*>(text), size);
}

void file_path::assign(const char16_t* text, std::size_t size) {
    for (std::size_t index = 0; index < size; ++index) {
        const char32_t pair =
            index + 1 < size ? detail::join_surrogates(text[index], text[index + 1]) : 0;
        detail::append_character(native_, pair != 0 ? pair : char32_t{text[index]});
        index += pair != 0 ? 1 : 0;
    }
}

void file_path::assign(const char32_t* text, std::size_t size) {
    for (std::size_t index = 0; index < size; ++index) {
        detail::append_character(native_, text[index]);
    }
}

#endif

} // namespace keel::inline KEEL_ABI
