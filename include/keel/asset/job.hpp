#pragma once

#include <keel/archive/root_target.hpp>
#include <keel/asset/asset.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI {

class asset_cache;
class asset_job;

namespace detail {

class asset_builder;
class asset_reloader;
struct asset_entry;
struct asset_environment;
struct asset_version;

/// Reads the job's own file and parses it as a keel file. The file's size does not count in the
/// budget, because its bytes are not kept.
KEEL_API result<void> parse_own_file(asset_job& job, const root_target& root);

} // namespace detail

/// What a loader is given. It may be on any thread, and is valid until the loader returns.
class asset_job {
public:
    asset_job(const asset_job&) = delete;
    asset_job& operator=(const asset_job&) = delete;

    /// The key of the asset that is being loaded.
    [[nodiscard]] KEEL_API std::string_view key() const noexcept;

    /// The asset's own bytes, from the cache's sources.
    [[nodiscard]] KEEL_API result<byte_buffer> read();

    /// The bytes of another key, such as a file that this one includes. From now on, a reload of
    /// that key reloads this asset, even if the file is missing now.
    [[nodiscard]] KEEL_API result<byte_buffer> read(std::string_view other);

    /// Another asset, loaded now. If that one depends on this one, it may still be pending.
    template <class T>
    [[nodiscard]] asset<T> get(std::string_view other);

    /// The value in the bytes of a keel file, with the assets that it names.
    template <class T>
    [[nodiscard]] result<T> parse(std::span<const std::byte> bytes) const {
        return detail::loaded_value<T>(
            [&](const detail::root_target& root) { return parse(bytes, root); });
    }

    /// Sets what the asset counts for in the budget, in place of the cache's own estimate.
    void set_size(std::uint64_t bytes) noexcept { given_size_ = bytes == 0 ? 1 : bytes; }

    /// The context of the cache's `loading` options, with the cache in it.
    [[nodiscard]] KEEL_API const load_context& context() const noexcept;

private:
    friend detail::asset_builder;
    friend detail::asset_reloader;
    friend result<void> detail::parse_own_file(asset_job& job, const detail::root_target& root);

    asset_job(detail::asset_environment& environment, const detail::asset_entry& entry,
              detail::asset_version& version) noexcept
        : environment_(environment), entry_(entry), version_(version) {}

    [[nodiscard]] KEEL_API asset_cache& cache() const noexcept;

    /// Records that the asset is made from this file, for reloads.
    KEEL_API void note_file(std::string_view file) const;

    KEEL_API result<void> parse(std::span<const std::byte> bytes, detail::root_target root) const;

    /// What the asset counts for in the budget, given the `measured` size of its value.
    [[nodiscard]] KEEL_API std::uint64_t size(std::uint64_t measured) const noexcept;

    detail::asset_environment& environment_;
    const detail::asset_entry& entry_;
    /// The version that is being loaded.
    detail::asset_version& version_;
    std::uint64_t bytes_read_ = 0;
    /// What the calls of `parse` have allocated.
    mutable std::uint64_t memory_parsed_ = 0;
    /// Zero unless `set_size` was called.
    std::uint64_t given_size_ = 0;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/asset/job.ipp>
#endif
