#pragma once

#include <keel/instance/library.hpp>

#include <keel/catalog/borrowed_catalog.hpp>
#include <keel/codec/all_codecs.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/stack.hpp>
#include <keel/format/frame.hpp>
#include <keel/instance/rounding.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/restorer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

struct prefab_library::reading {
    /// Far more than any game nests, and few enough for a thread's stack.
    static constexpr std::size_t most_depth = 64;

    /// The prefab that contains it, or null.
    reading* outer;
    const std::string& key;
    std::size_t depth = outer != nullptr ? outer->depth + 1 : 1;
    stack_gauge stack = outer != nullptr ? outer->stack : stack_gauge{};
    vector<std::string> uses = {};
    /// The greatest `prefab_base::depth` of those.
    std::size_t inner_depth = 0;

    static error too_deep() {
        return make_error(errc::limit_exceeded,
                          {"prefabs are nested more than ", most_depth, " deep"});
    }

    void note_use(std::string_view other) {
        for (const std::string& each : uses) {
            if (each == other) {
                return;
            }
        }
        uses.emplace_back(other);
    }

    /// Fails if it lies inside itself, or too deeply.
    result<void> check_nesting() {
        std::string ring = key;
        for (const reading* each = outer; each != nullptr; each = each->outer) {
            ring = concatenate({each->key, " -> ", ring});
            if (each->key == key) {
                return make_error(errc::bad_value, {"a prefab cannot contain itself: ", ring});
            }
        }
        if (depth > most_depth) {
            return too_deep();
        }
        return stack.has_room() ? result<void>{}
                                : make_error(errc::limit_exceeded, {stack_is_full});
    }
};

/// What a prefab counts for in the budget: its bytes, and its nodes with their marks and names. The
/// arrays that its instances share take at most as many bytes again.
inline std::uint64_t prefab_memory(const base_ptr& base) noexcept {
    const prefab_base* const own = base.get();
    return own == nullptr
               ? 0
               : sizeof(prefab_base) + (own->bytes.get()->size * (own->has_arrays ? 2 : 1)) +
                     (std::uint64_t{own->graph.size()} * 2 * sizeof(graph_node));
}

prefab_library::prefab_library(instance_registry& registry, const environment& given)
    : from(given), registry_(registry),
      registry_pin_(registry.home != &this_module ? module_pin{*registry.home} : module_pin{}) {
    const spin_lock::guard held{registry_.lock};
    next = detail::exchange(registry_.first_library, this);
}

prefab_library::~prefab_library() {
    const spin_lock::guard held{registry_.lock};
    prefab_library** link = &registry_.first_library;
    while (*link != this) {
        link = &(*link)->next;
    }
    *link = next;
}

prefab_library* prefab_library::of(const load_context& context) {
    instance_registry* const registry = instance_registry::find();
    const asset_cache* const cache = context.find<const asset_cache>();
    if (registry == nullptr || cache == nullptr) {
        return nullptr;
    }
    const spin_lock::guard held{registry->lock};
    prefab_library* found = registry->first_library;
    while (found != nullptr && &found->from.cache != cache) {
        found = found->next;
    }
    return found;
}

prefab_library* prefab_library::of(const instance_state& state) {
    instance_registry* const registry = instance_registry::find();
    if (registry == nullptr) {
        return nullptr;
    }
    const spin_lock::guard held{registry->lock};
    prefab_library* found = registry->first_library;
    while (found != nullptr &&
           found->version_of(state.base.get(), hash_in_base(chars_of(state.base.get()))) ==
               nullptr) {
        found = found->next;
    }
    return found;
}

const prefab_library::version* prefab_library::version_of(const array_block* bytes,
                                                          std::uint64_t hash) const noexcept {
    if (bytes == nullptr) {
        return nullptr;
    }
    if (const std::uint32_t own = by_bytes_.find(bytes); own != 0) {
        return &versions_[own - 1];
    }
    // An instance that was made from saved bytes has a copy, and belongs to any cache that has had
    // such a prefab.
    const auto same = by_hash_.find(hash);
    bool is_copy = same != by_hash_.end();
    for (const prefab_library* each = registry_.first_library; each != nullptr; each = each->next) {
        is_copy = is_copy && each->by_bytes_.find(bytes) == 0;
    }
    return is_copy ? &versions_[static_cast<std::size_t>(same->second - 1)] : nullptr;
}

base_ptr prefab_library::find_known(std::string_view bytes) const noexcept {
    const auto found = by_hash_.find(hash_in_base(bytes));
    if (found == by_hash_.end()) {
        return {};
    }
    const base_ptr& base =
        entries_[versions_[static_cast<std::size_t>(found->second - 1)].entry]->base;
    const std::string_view own =
        chars_of(base.get() != nullptr ? base.get()->bytes.get() : nullptr);
    return own.data() == bytes.data() || own == bytes ? base : base_ptr{};
}

load_options prefab_library::options_with(const load_context& given) const {
    load_options options{from.loading.unknown, nullptr,
                         given.empty() ? from.loading.context : given, from.loading.limits};
    if (options.context.find<asset_cache>() == nullptr) {
        options.context.add(from.cache);
    }
    return options;
}

result<base_ptr> prefab_library::get(std::string_view given_key, const load_context& context) {
    const std::string key = from.sources.resolve(given_key);
    reading* const outer = context.find<reading>();
    if (outer != nullptr) {
        outer->note_use(key);
    }
    base_ptr base;
    spin_lock::guard held{registry_.lock};
    if (const auto* const known = by_key_.find(key)) {
        const entry& found = *entries_[known->second];
        base = !found.is_stale && found.version == borrowed_catalog::version_of(from.types)
                   ? found.base
                   : base;
    }
    held.unlock();
    if (base.get() == nullptr) {
        // Two threads may both read it. The first to finish decides.
        std::string file;
        result<base_ptr> made = read(key, context, file);
        if (!made) {
            if (const auto* const listener = context.find<failed_prefab_listener>()) {
                listener->note(key);
                listener->note(file);
            }
            return made;
        }
        const spin_lock::guard keeping{registry_.lock};
        base = keep(key, std::move(file), *made);
    }
    for (std::size_t index = 0; outer != nullptr && index < base.get()->uses.size(); ++index) {
        outer->note_use(base.get()->uses[index]);
    }
    if (outer != nullptr && outer->inner_depth < base.get()->depth) {
        outer->inner_depth = base.get()->depth;
    }
    return base;
}

/// Loads a base once more, to see which numbers its setters round.
inline result<base_ptr> with_rounding(const base_ptr& base, const catalog& types,
                                      const load_options& options) {
    const prefab_base& own = *base.get();
    const auto load = [&](const root_target& root) {
        return load_bytes(types, input_of(own.file).bytes, options, root);
    };
    const result<image_ptr> image =
        image_of_load(types, shape_of<ref<any_object>>(), load, options.limits);
    result<base_ptr> again = image ? make_base(own.key, own.uses, *image->get()) : image.error();
    if (!again) {
        return again;
    }
    const vector<prefab_base::rounded_record> rounded = find_rounded(own, *again->get());
    return rounded.empty() ? base : join_base(own.key, own.uses, rounded, own.file);
}

result<base_ptr> prefab_library::read(const std::string& key, const load_context& context,
                                      std::string& file) {
    reading own{context.find<reading>(), key};
    if (const result<void> allowed = own.check_nesting(); !allowed) {
        return allowed.error();
    }
    load_options options = options_with(context);
    options.context.add(own);
    const result<byte_buffer> bytes = from.sources.read_with(key, {options.limits.size, &file});
    const auto load = [&](const root_target& root) {
        const std::string_view text = chars_of(span_of(*bytes));
        return from.text.load == nullptr || text.starts_with(file_signature.front())
                   ? load_bytes(from.types, span_of(*bytes), options, root)
                   : from.text.load(from.types, text, options, root);
    };
    const result<image_ptr> image =
        bytes ? image_of_load(from.types, shape_of<ref<any_object>>(), load, options.limits)
              : bytes.error();
    result<base_ptr> made =
        image ? make_base(key, vector_from<std::string_view>(own.uses), *image->get())
              : image.error();
    if (made && has_properties(from.types, *made->get())) {
        made = with_rounding(*made, from.types, options);
    }
    if (made) {
        made->get()->depth = own.inner_depth + 1;
    }
    if (made && made->get()->depth > reading::most_depth) {
        made = reading::too_deep();
    }
    return made ? made : in_prefab(key, made.error());
}

base_ptr prefab_library::keep(const std::string& key, std::string file, base_ptr base) {
    if (!by_key_.contains(key)) {
        entries_.push_back(box<entry>{new entry{key}});
        by_key_.insert({entries_.back()->key, entries_.size() - 1});
    }
    const std::size_t index = by_key_[key];
    entry& own = *entries_[index];
    own.file = std::move(file);
    own.version = borrowed_catalog::version_of(from.types);
    own.is_stale = false;
    if (own.base.get() != nullptr && own.base.get()->hash == base.get()->hash) {
        return own.base;
    }
    own.uses = vector_from<std::string>(base.get()->uses);
    for (version& each : versions_) {
        if (each.entry == index && each.bytes.get() != nullptr && has_ended(*each.bytes.get())) {
            by_bytes_.erase(each.bytes.get());
            each.bytes = {};
        }
    }
    versions_.push_back({weak_array{base.get()->bytes}, base.get()->hash, index});
    by_hash_[base.get()->hash] = by_bytes_[base.get()->bytes.get()] =
        static_cast<std::uint32_t>(versions_.size());
    memory_ += prefab_memory(base) - prefab_memory(own.base);
    return own.base = std::move(base);
}

result<void> prefab_library::read_again(std::string_view given_key, reload_cause cause,
                                        const load_context& context, vector<std::string>& changed) {
    const std::string key = from.sources.resolve(given_key);
    vector<std::size_t> affected;
    spin_lock::guard held{registry_.lock};
    name_list own_keys{key};
    for (const box<entry>& each : entries_) {
        if (each->file == key || from.sources.resolve(each->key) == key) {
            own_keys.push_back(each->key);
        }
    }
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        entry& each = *entries_[index];
        bool is_affected = find_name(own_keys, each.key) != nullptr;
        for (const std::string& used : each.uses) {
            is_affected = is_affected || find_name(own_keys, used) != nullptr;
        }
        if (is_affected) {
            each.is_stale = true;
            affected.push_back(index);
        }
    }
    vector<entry*> entries;
    vector<base_ptr> before;
    for (const std::size_t each : affected) {
        entries.push_back(entries_[each].get());
        before.push_back(entries_[each]->base);
    }
    held.unlock();

    result<void> status;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const result<base_ptr> base = get(entries[index]->key, context);
        status = status && !base ? base.error() : status;
        const spin_lock::guard marking{registry_.lock};
        entries[index]->is_stale = false;
        // A watcher also reports the file that an edit has just written.
        const bool is_reload =
            cause == reload_cause::file && base && base->get() != before[index].get();
        bool has_older = false;
        for (version& each : versions_) {
            if (base && each.entry == affected[index] && each.hash != base->get()->hash) {
                has_older = true;
                each.is_reloaded = each.is_reloaded || is_reload;
            }
        }
        if (has_older) {
            changed.push_back(entries[index]->key);
        }
    }
    return status;
}

vector<object_ptr> prefab_library::find_stale(const vector<std::string>& keys) {
    name_table wanted;
    for (const std::string& each : keys) {
        wanted.insert({each, 0});
    }
    return registry_.find_roots([&](const instance_listing& each) {
        const version* const own = version_of(each.base, each.base_hash);
        if (own == nullptr || !wanted.contains(entries_[own->entry]->key)) {
            return false;
        }
        const prefab_base* const now = entries_[own->entry]->base.get();
        return now == nullptr || now->hash != own->hash || own->is_reloaded;
    });
}

bool prefab_library::is_reloaded(const instance_state& state) {
    const spin_lock::guard held{registry_.lock};
    const version* const own =
        version_of(state.base.get(), hash_in_base(chars_of(state.base.get())));
    return own != nullptr && own->is_reloaded;
}

void prefab_library::evict_unused() {
    vector<base_ptr> unused; // they are freed outside the lock
    const spin_lock::guard held{registry_.lock};
    for (const box<entry>& each : entries_) {
        if (each->base.get() != nullptr && each->base.get()->bytes.get()->owners.is_last()) {
            memory_ -= prefab_memory(unused.push_back(std::move(each->base)));
        }
    }
}

std::uint64_t prefab_library::memory() const noexcept {
    const spin_lock::guard held{registry_.lock};
    return memory_;
}

void prefab_library::request_reload(std::string_view key) {
    const spin_lock::guard held{registry_.lock};
    if (!entries_.empty()) {
        requests_.emplace_back(key);
    }
}

vector<std::string> prefab_library::take_requests() {
    const spin_lock::guard held{registry_.lock};
    return std::move(requests_);
}

} // namespace keel::inline KEEL_ABI::detail
