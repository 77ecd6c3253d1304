#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/core/result.hpp>
#include <keel/io/file_path.hpp>
#include <keel/pack/source.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI {

/// The files in a folder, with their paths below it as keys. A key must match in case, as it would
/// have to in a pack. A symbolic link is followed only if it ends inside the folder, so nothing
/// outside can be read.
class folder final : public asset_source {
public:
    /// The folder must exist. Its files are looked for only when they are asked for.
    KEEL_API static result<folder> open(const file_path& path);

    /// The path of a key's file, after following any links.
    [[nodiscard]] KEEL_API result<file_path> find(std::string_view key) const;

    [[nodiscard]] KEEL_API result<byte_buffer> read(std::string_view key) const override;

    [[nodiscard]] KEEL_API result<byte_buffer>
    read_with(std::string_view key, const read_options& options) const override;

    [[nodiscard]] KEEL_API bool may_have(std::string_view key) const override;

    [[nodiscard]] KEEL_API file_path path_to_write(std::string_view key) const override;

    [[nodiscard]] KEEL_API bool has_redirects() const override;

    /// It fails if the folder has a file that no key could read.
    [[nodiscard]] KEEL_API result<std::vector<std::string>> keys() const override;

    /// Like `keys`, but it skips the files and folders whose keys `is_wanted` refuses.
    [[nodiscard]] KEEL_API result<std::vector<std::string>>
    keys_if(const std::function<bool(std::string_view key)>& is_wanted) const;

private:
    KEEL_API explicit folder(file_path root) noexcept;

    /// It has no links in it.
    file_path root_;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/pack/folder.ipp>
#endif
