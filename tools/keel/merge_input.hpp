#pragma once

#include "command.hpp"
#include "input.hpp"
#include "merge/files.hpp"

#include <string>
#include <utility>

namespace tool {

/// The bytes of a file that `keel diff` or `keel merge` is given.
class version_file {
public:
    /// `name` stands for the file in errors. With `may_be_missing`, an empty file and the null
    /// device mean that this version has no such file, as they do when git gives them.
    keel::result<void> read(const std::string& path, std::string name, bool may_be_missing,
                            const keel::limits& limits) {
        name_ = std::move(name);
        if (may_be_missing && (path == "/dev/null" || path == "NUL" || path == "nul")) {
            return {};
        }
        const auto check_start = [&](std::span<const std::byte> start, std::uint64_t size) {
            return may_be_missing && size == 0 ? keel::result<void>{}
                                               : check_file_start(start, size, limits, kind);
        };
        keel::result<keel::byte_buffer> bytes =
            keel::detail::read_file(path_of(path), {}, check_start);
        if (!bytes) {
            keel::error failure = bytes.error();
            failure.set_file(name_);
            return failure;
        }
        bytes_ = std::move(*bytes);
        return {};
    }

    /// It refers to this object.
    [[nodiscard]] merging::source contents() const {
        return {name_, as_text(bytes_), kind == form::text};
    }

    form kind = form::binary;

private:
    std::string name_;
    keel::byte_buffer bytes_;
};

} // namespace tool
