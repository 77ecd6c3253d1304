#pragma once

#include <keel/pack/mounts.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/key_rules.hpp>
#include <keel/pack/redirect_table.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>

namespace keel::inline KEEL_ABI {
namespace detail {

/// The advice at the end of an error's reason, from its semicolon on. A semicolon inside the quoted
/// key does not count.
inline std::string_view advice_in(std::string_view reason, std::string_view key) {
    constexpr std::size_t none = std::string_view::npos;
    const std::size_t quoted = reason.find(concatenate({"\"", key, "\""}));
    const std::size_t start = reason.find("; ", quoted == none ? 0 : quoted + key.size());
    return start == none ? std::string_view{} : reason.substr(start);
}

/// A source, with a pin on the plugin that mounted it. The pin is released last.
struct mounted_source {
    module_pin code;
    std::shared_ptr<const asset_source> source;
};

/// The sources of a `mounts` at one time, with the last mounted first. It is not held by a
/// std::shared_ptr, whose control block would point into the plugin that made it.
struct source_list {
    friend void keel_retain(source_list& list) noexcept {
        list.owners.fetch_add(1, std::memory_order_relaxed);
    }

    friend void keel_release(source_list& list) noexcept {
        if (list.owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            destroy(list);
        }
    }

    /// If this is inlined, GCC warns of a use after free.
    KEEL_NOINLINE static void destroy(source_list& list) noexcept { delete &list; }

    std::atomic<std::size_t> owners{1};
    vector<mounted_source> items;
    redirect_table redirects;
};

} // namespace detail

/// A list of sources never changes: mounting replaces it with a new one. So a read holds the mutex
/// only to copy a pointer, and no source is called or destroyed under it.
struct mounts::state {
    using shared_list = detail::counted_ptr<detail::source_list>;

    explicit state(detail::code_module& maker) : home(maker) {}

    shared_list snapshot() {
        const std::lock_guard<std::mutex> lock{mutex};
        return sources;
    }

    /// Puts `added` first, unless it is null, and leaves out `removed`. The redirects are read
    /// without the mutex, so it starts again if another thread has changed the list meanwhile.
    result<void> change(const detail::mounted_source* added, const asset_source* removed) {
        for (;;) {
            const shared_list old = snapshot(); // it outlives the lock
            const shared_list made = detail::make_counted<detail::source_list>();
            detail::vector<detail::mounted_source>& changed = made.get()->items;
            if (added != nullptr) {
                changed.push_back(*added);
            }
            for (const detail::mounted_source& each : old.get()->items) {
                if (each.source.get() != removed) {
                    changed.push_back(each);
                }
            }
            detail::vector<const asset_source*> all;
            for (const detail::mounted_source& each : changed) {
                all.push_back(each.source.get());
            }
            made.get()->redirects.read(all);
            const std::lock_guard<std::mutex> lock{mutex};
            if (sources.get() == old.get()) {
                sources = made;
                return made.get()->redirects.status;
            }
        }
    }

    detail::code_module& home;
    std::mutex mutex;
    /// Kept so that `clear`, which a cache's destructor calls, needs no memory.
    const shared_list empty = detail::make_counted<detail::source_list>();
    shared_list sources = empty;
};

mounts::mounts(detail::code_module& home) : state_(new state{home}) {}

mounts::~mounts() = default;

void mounts::add(const std::shared_ptr<const asset_source>& source, detail::code_module& caller) {
    if (!source) {
        detail::fail_assertion("keel: this source is null; mount one that exists");
    }
    // A plugin's own static `mounts` must not pin it, or it could never be unloaded.
    const detail::mounted_source added{
        &caller == &state_->home ? detail::module_pin{} : detail::module_pin{caller}, source};
    static_cast<void>(state_->change(&added, nullptr));
}

void mounts::unmount(const std::shared_ptr<const asset_source>& source) {
    static_cast<void>(state_->change(nullptr, source.get()));
}

result<void> mounts::read_redirects() {
    return state_->change(nullptr, nullptr);
}

// These two hold the mutex and take no count of the list. A cache calls them under its own mutex,
// where the last count must not destroy a source.

std::string mounts::resolve(std::string_view key) const {
    const std::string normal = detail::normal_key_or_given(key);
    const std::lock_guard<std::mutex> lock{state_->mutex};
    return std::string{state_->sources.get()->redirects.resolve(normal)};
}

detail::vector<std::string> mounts::keys_like(std::string_view key) const {
    const std::string normal = detail::normal_key_or_given(key);
    const std::lock_guard<std::mutex> lock{state_->mutex};
    return state_->sources.get()->redirects.keys_like(normal);
}

void mounts::clear() noexcept {
    state::shared_list old; // it outlives the lock
    const std::lock_guard<std::mutex> lock{state_->mutex};
    old = detail::exchange(state_->sources, state_->empty);
}

result<byte_buffer> mounts::read(std::string_view key) const {
    return read_with(key, {});
}

result<byte_buffer> mounts::read_with(std::string_view key, const read_options& options) const {
    if (!detail::fault_of_key(key).empty()) {
        const result<std::string> normal = normal_key(key);
        return normal ? read_with(*normal, options) : normal.error();
    }
    const state::shared_list sources = state_->snapshot();
    const detail::redirect_table& redirects = sources.get()->redirects;
    const std::string_view asked = detail::exchange(key, redirects.resolve(key));
    if (options.link_target != nullptr && key != asked) {
        *options.link_target = key;
    }
    std::string advice = sources.get()->items.empty() ? "; none is mounted" : "";
    for (const detail::mounted_source& each : sources.get()->items) {
        // The last source is expected to have the key, so asking it first would only take time.
        if (&each != &sources.get()->items.back() && !each.source->may_have(key)) {
            continue;
        }
        result<byte_buffer> bytes = each.source->read_with(key, options);
        if (bytes || bytes.error().code() != errc::file_not_found) {
            return bytes;
        }
        if (const std::string_view given = detail::advice_in(bytes.error().reason(), key);
            !given.empty()) {
            advice = given;
        }
    }
    if (!redirects.status) {
        advice = detail::concatenate(
            {"; it may have been renamed, but ", redirects.status.error().reason()});
    } else if (key != asked) {
        advice = detail::concatenate({", to which \"", asked, "\" was renamed", advice});
    }
    return detail::make_error(errc::file_not_found, {"no source has \"", key, "\"", advice});
}

file_path mounts::path_to_write(std::string_view key) const {
    const std::string present = resolve(key);
    const state::shared_list sources = state_->snapshot();
    file_path first;
    for (const detail::mounted_source& each : sources.get()->items) {
        const file_path own = each.source->path_to_write(present);
        const result<byte_buffer> old = each.source->read_with(present, {.size_limit = 0});
        if (old || old.error().code() != errc::file_not_found) {
            return own.empty() ? first : own; // a folder above a pack overrides it
        }
        first = first.empty() ? own : first;
    }
    return first;
}

result<std::vector<std::string>> mounts::keys() const {
    const state::shared_list sources = state_->snapshot();
    detail::vector<std::string> all;
    for (const detail::mounted_source& each : sources.get()->items) {
        const result<std::vector<std::string>> listed = each.source->keys();
        if (!listed) {
            return listed.error();
        }
        all.append(listed->data(), listed->data() + listed->size());
    }
    detail::sort(all,
                 [](const std::string& left, const std::string& right) { return left < right; });
    std::vector<std::string> distinct;
    for (std::string& key : all) {
        if (distinct.empty() || distinct.back() != key) {
            distinct.push_back(std::move(key));
        }
    }
    return distinct;
}

} // namespace keel::inline KEEL_ABI
