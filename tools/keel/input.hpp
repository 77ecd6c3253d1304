#pragma once

#include <keel/core/text.hpp>
#include <keel/format/frame.hpp>
#include <keel/io/random_access_file.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json.hpp>
#include <keel/json/characters.hpp>
#include <keel/pack/index.hpp>
#include <keel/resource.hpp>
#include <keel/zstd.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// Reads binary files, text files and packs. It tells them apart by their first bytes, because a
// temporary file of git's may have any name.

namespace tool {

/// The two forms of a keel file.
enum class form { binary, text };

using keel::detail::as_text;

/// Finds the form from a file's first bytes. A file that looks like a damaged one of some form
/// counts as that form, because its reader can say what is wrong.
inline keel::result<form> form_of(std::string_view start) {
    using namespace std::string_view_literals;
    const auto foreign = [](std::string_view cause) {
        return keel::error{keel::errc::foreign_file,
                           keel::detail::concatenate({"this is not a keel file: ", cause})};
    };
    if (start.empty()) {
        return foreign("it is empty");
    }
    if (start.starts_with(keel::detail::pack_mark)) {
        return keel::error{
            keel::errc::foreign_file,
            "this is a pack; see its files with keel ls, or take them out with keel unpack"};
    }
    if (start[0] == keel::detail::file_signature[0]) {
        return form::binary;
    }
    if (start.starts_with("version https://git-lfs")) {
        return foreign("it is a Git LFS pointer; fetch the file with git lfs pull");
    }
    constexpr std::array text_openings{"{"sv,        "["sv,        "/"sv,
                                       "<<<<<<<"sv,  "\0{"sv,      "\xEF\xBB\xBF"sv,
                                       "\xFF\xFE"sv, "\xFE\xFF"sv, "\0\0\xFE\xFF"sv};
    const std::string_view rest = keel::detail::trimmed(start);
    const auto opens = [rest](std::string_view opening) {
        return opening.starts_with(rest) || rest.starts_with(opening);
    };
    if (std::any_of(text_openings.begin(), text_openings.end(), opens)) {
        return form::text;
    }
    return foreign("it has neither keel's signature nor JSON");
}

/// The form that a name's extension asks for, in either case of letters.
inline std::optional<form> form_named(std::string name) {
    for (char& letter : name) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    if (name.ends_with(".keel")) {
        return form::binary;
    }
    return name.ends_with(".json") ? std::optional{form::text} : std::nullopt;
}

/// Sets `kind` from a file's first bytes. It fails if the file is of another kind, or too large.
inline keel::result<void> check_file_start(std::span<const std::byte> start, std::uint64_t size,
                                           const keel::limits& limits, form& kind) {
    return form_of(as_text(start)).and_then([&](form found) {
        kind = found;
        return kind == form::text ? keel::detail::check_size(size, limits.size)
                                  : keel::detail::read_file_header(start, size, limits.size)
                                        .transform([](keel::detail::frame_header) {});
    });
}

inline keel::result<keel::document> document_of(form kind, std::span<const std::byte> bytes,
                                                const keel::limits& limits) {
    return kind == form::text
               ? keel::from_json<keel::document>({}, as_text(bytes), {.limits = limits})
               : keel::document::from_bytes(bytes, {.limits = limits});
}

/// Reads a file of any kind.
inline keel::result<keel::byte_buffer> read_any_file(const std::filesystem::path& path,
                                                     const keel::limits& limits) {
    const auto check_size = [&](std::span<const std::byte>, std::uint64_t size) {
        return keel::detail::check_size(size, limits.size);
    };
    return keel::detail::naming_file(keel::detail::read_file(path, {}, check_size), path);
}

/// A whole file, and what it holds.
struct input {
    form kind;
    keel::byte_buffer bytes;
    keel::document contents;
};

/// Reads a file of either form. If it is of another kind or too large, only its start is read.
inline keel::result<input> read_input(const std::filesystem::path& path,
                                      const keel::limits& limits) {
    form kind{};
    const auto check_start = [&](std::span<const std::byte> start, std::uint64_t size) {
        return check_file_start(start, size, limits, kind);
    };
    const auto open = [&](keel::byte_buffer bytes) -> keel::result<input> {
        keel::result<keel::document> opened = document_of(kind, bytes, limits);
        if (!opened) {
            return opened.error();
        }
        return input{kind, std::move(bytes), std::move(*opened)};
    };
    return keel::detail::naming_file(keel::detail::read_file(path, {}, check_start).and_then(open),
                                     path);
}

/// The same, for a command that has no more use for the bytes.
inline keel::result<keel::document> read_document(const std::filesystem::path& path,
                                                  const keel::limits& limits) {
    return read_input(path, limits).transform([](input file) { return std::move(file.contents); });
}

/// The first few thousand bytes of a file, which tell its kind.
struct file_start {
    static constexpr std::size_t most = 4096;

    [[nodiscard]] bool is_pack() const { return bytes.starts_with(keel::detail::pack_mark); }

    /// Whether it is a binary file with more bytes after its first message.
    [[nodiscard]] bool is_stream() const {
        if (bytes.size() < keel::detail::header_size) {
            return false;
        }
        const keel::result<keel::detail::frame_header> first =
            keel::detail::read_header(std::as_bytes(std::span{bytes}), {});
        return first && first->size < size;
    }

    std::string bytes;
    /// Of the whole file.
    std::uint64_t size = 0;
};

inline keel::result<file_start> read_start(const keel::file_path& path) {
    keel::detail::os::random_access_file file;
    if (file.open(path)) {
        file_start start{{}, file.size()};
        start.bytes.resize(
            static_cast<std::size_t>(std::min<std::uint64_t>(start.size, file_start::most)));
        if (start.bytes.empty() || file.read_at(0, reinterpret_cast<std::byte*>(start.bytes.data()),
                                                start.bytes.size()) > 0) {
            return start;
        }
    }
    return keel::detail::io_error("read", keel::detail::os::last_error());
}

/// The start of a file, or nothing if it cannot be read. The code that reads it next reports why.
inline file_start peek(const std::filesystem::path& path) {
    return read_start(path).value_or(file_start{});
}

/// Whether a text's first key is "keel", as in every one that a save wrote.
inline bool has_version(std::string_view start) {
    const std::size_t brace = start.find('{');
    return brace != std::string_view::npos &&
           keel::detail::trimmed(start.substr(brace + 1)).starts_with("\"keel\"");
}

inline keel::result<keel::pack> open_pack(const std::filesystem::path& path,
                                          const keel::limits& limits) {
    return keel::pack::open(path, {.compression = keel::zstd(), .size_limit = limits.size});
}

/// Checks only --max-size. Entries are copied in pieces, so one may be larger than memory.
inline keel::result<void> check_entry_size(std::uint64_t size, const keel::limits& limits) {
    return size > limits.size ? keel::detail::check_size(size, limits.size) : keel::result<void>{};
}

/// Adds the pack's path to an error, and the entry's key unless the pack has added that already.
inline keel::error in_entry(const std::filesystem::path& pack, std::string_view key,
                            keel::error failure) {
    if (failure.file().empty()) {
        failure.set_path(
            keel::detail::concatenate({key, failure.path().empty() ? "" : ", ", failure.path()}));
    }
    return keel::detail::with_file(failure, pack);
}

} // namespace tool
