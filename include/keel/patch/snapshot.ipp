#pragma once

#include <keel/patch/snapshot.hpp>

#include <keel/core/cold_call.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/image_file.hpp>
#include <keel/patch/image_hasher.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/restorer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

namespace detail {

struct snapshot_state {
    shared_catalog types;
    image_ptr image;
    mutable counter owners = {};
};

void keel_retain(const snapshot_state& state) noexcept {
    state.owners.retain();
}

void keel_release(const snapshot_state& state) noexcept {
    if (state.owners.release()) {
        delete &state;
    }
}

result<const graph_image*> image_of(const snapshot& state) {
    if (!state) {
        return make_error(errc::bad_value, {"the snapshot is empty; use take_snapshot"});
    }
    return keel_snapshot_state(state).get()->image.get();
}

const catalog& catalog_of(const snapshot& state) noexcept {
    return *keel_snapshot_state(state).get()->types;
}

result<snapshot> take_snapshot_of(const catalog& types, const root_source& root,
                                  const snapshot_options& options) {
    return hide_cold_calls<snapshot>([&]() -> result<snapshot> {
        result<image_ptr> image =
            take_image(types, root, options.context, options.limits, image_use::saving);
        if (!image) {
            return image.error();
        }
        snapshot made;
        keel_snapshot_state(made) =
            counted_ptr<const snapshot_state>::adopt(new snapshot_state{types, std::move(*image)});
        return made;
    });
}

result<void> restore_root(const snapshot& state, const root_source& root, bool is_const,
                          const apply_options& options) {
    return hide_cold_calls([&]() -> result<void> {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a hook may replace `state`
        const snapshot held = state;
        clear_report({.report = options.report});
        const result<const graph_image*> image = image_of(held);
        return image ? restore_image(catalog_of(held), **image, root, is_const, options)
                     : image.error();
    });
}

/// Makes the file of a snapshot, and gives it to `keep`. Ids that it has count as saved if that
/// succeeds.
inline result<byte_buffer> save_snapshot(const snapshot& state, const save_options& options,
                                         const file_path* path) {
    return hide_cold_calls<byte_buffer>([&]() -> result<byte_buffer> {
        const result<const graph_image*> image = image_of(state);
        result<byte_buffer> bytes = image ? saved_file_of(**image, options) : image.error();
        if (const result<void> written = bytes && path != nullptr
                                             ? write_file(*path, span_of(*bytes), options.progress)
                                             : result<void>{};
            !written) {
            return written.error();
        }
        if (bytes && writes_ids(**image, options.ids)) {
            (*image)->unfiled.commit();
        }
        return bytes;
    });
}

} // namespace detail

std::uint64_t snapshot::fingerprint() const {
    return *this ? detail::fingerprint_of(*state_.get()->image.get()).value_or(0) : 0;
}

std::size_t snapshot::object_count() const noexcept {
    return *this ? state_.get()->image.get()->classes.size() : 0;
}

std::size_t snapshot::memory() const noexcept {
    return *this ? state_.get()->image.get()->memory() : 0;
}

result<byte_buffer> to_bytes(const catalog&, const snapshot& state, const save_options& options) {
    return detail::save_snapshot(state, options, nullptr);
}

result<void> save(const catalog&, const snapshot& state, const file_path& path,
                  const save_options& options) {
    const result<byte_buffer> bytes = detail::save_snapshot(state, options, &path);
    return detail::naming_file<void>(bytes ? result<void>{} : bytes.error(), path);
}

} // namespace keel::inline KEEL_ABI
