#pragma once

#include <keel/patch/patch.hpp>

#include <keel/archive/options.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/patch/graph_applier.hpp>
#include <keel/patch/graph_differ.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/patch_bytes.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/patch_text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

namespace detail {

void keel_retain(const patch_data& data) noexcept {
    keel_counter(const_cast<patch_data&>(data)).retain();
}

void keel_release(const patch_data& data) noexcept {
    counted_ptr<patch_data>::adopt(const_cast<patch_data*>(&data));
}

inline patch patch_of(counted_ptr<patch_data> data, bool is_inverse) noexcept {
    return {counted_ptr<const patch_data>::adopt(data.detach()), is_inverse};
}

inline result<patch> patch_between(const graph_image& before, const graph_image& after) {
    result<counted_ptr<patch_data>> made = diff_images(before, after, diff_use::patch);
    return made ? result<patch>{patch_of(std::move(*made), false)} : made.error();
}

result<patch> diff_root(const snapshot& before, const root_source& root,
                        const snapshot_options& options) {
    return hide_cold_calls<patch>([&]() -> result<patch> {
        const result<const graph_image*> earlier = image_of(before);
        const result<image_ptr> now = earlier
                                          ? take_image(catalog_of(before), root, options.context,
                                                       options.limits, image_use::comparing)
                                          : earlier.error();
        return now ? patch_between(**earlier, *now->get()) : now.error();
    });
}

result<void> apply_to_root(const catalog& types, const patch& change, const root_source& root,
                           bool is_const, const apply_options& options) {
    return hide_cold_calls([&]() -> result<void> {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a hook may replace `change`
        const patch held = change;
        clear_report({.report = options.report});
        if (held.empty()) {
            return {};
        }
        const result<image_ptr> now =
            take_image(types, root, options.context, options.limits, image_use::comparing);
        if (!now) {
            return now.error();
        }
        return apply_to_image(types, {*keel_patch_data(held), keel_is_inverse(held)},
                              {root.type, root.address, is_const}, *now->get(), options);
    });
}

} // namespace detail

bool patch::empty() const noexcept {
    return data_.get() == nullptr || data_.get()->changes.empty();
}

std::uint64_t patch::base() const noexcept {
    return data_.get() != nullptr
               ? data_.get()->fingerprints[is_inverse_ ? detail::new_side : detail::old_side]
               : 0;
}

std::string patch::text() const {
    return empty() ? std::string{} : detail::text_of(detail::patch_view{*data_.get(), is_inverse_});
}

detail::binary_writer patch::write() const {
    detail::binary_writer out;
    if (data_.get() != nullptr) {
        detail::write_patch(out, {*data_.get(), is_inverse_});
    }
    return out;
}

result<patch> patch::read(std::string_view bytes) {
    if (bytes.empty()) {
        return patch{};
    }
    bool is_inverse = false;
    result<detail::counted_ptr<detail::patch_data>> read = detail::read_patch(bytes, is_inverse);
    return read ? result<patch>{detail::patch_of(std::move(*read), is_inverse)} : read.error();
}

result<patch> diff(const snapshot& before, const snapshot& after, const snapshot_options& options) {
    return detail::hide_cold_calls<patch>([&]() -> result<patch> {
        const result<const detail::graph_image*> earlier = detail::image_of(before);
        const result<const detail::graph_image*> later =
            earlier ? detail::image_of(after) : earlier;
        const result<void> allowed =
            later ? detail::check_limits(**later, options.limits) : later.error();
        return allowed ? detail::patch_between(**earlier, **later) : allowed.error();
    });
}

} // namespace keel::inline KEEL_ABI
