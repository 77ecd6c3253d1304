#pragma once

#include <keel/catalog/class_index.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The mode of this copy of keel, for `origin::mode`.
constexpr const char* build_mode() noexcept {
    return
#if defined(KEEL_SHARED)
        "with KEEL_SHARED"
#elif defined(KEEL_COMPILED)
        "with KEEL_COMPILED"
#else
        "header-only"
#endif
#if defined(KEEL_SINGLE_THREADED)
        " (KEEL_SINGLE_THREADED)"
#endif
        ;
}

class_index::handle class_index::make(slice<const class_info* const> own, code_module& home) {
    return handle::adopt(
        new class_index{own, {&home, &runtime::local(), &forget_classes, build_mode()}});
}

class_index::handle class_index::copy() const {
    handle made = handle::adopt(new class_index{own_, origin_});
    for (const handle& each : joined_) {
        made.get()->link(*each.get());
    }
    return made;
}

const class_info* class_index::find(std::string_view name) const noexcept {
    const class_info* found = search(by_name_, name);
    for (std::size_t index = 0; found == nullptr && index < joined_.size(); ++index) {
        found = joined_[index].get()->find(name);
    }
    return found;
}

const class_info* class_index::find(const type_info& type) const noexcept {
    const numbered_class* const own = find_by_number(by_id_, &numbered_class::id, type.id());
    const class_info* found = own != nullptr && own->info->type() == type ? own->info : nullptr;
    for (std::size_t index = 0; found == nullptr && index < joined_.size(); ++index) {
        found = joined_[index].get()->find(type);
    }
    return found;
}

const class_info* class_index::find_saved(std::string_view name) const noexcept {
    const class_info* found = find(name);
    found = found != nullptr ? found : search(by_former_name_, name);
    for (std::size_t index = 0; found == nullptr && index < joined_.size(); ++index) {
        found = joined_[index].get()->find_saved(name);
    }
    return found;
}

vector<const class_info*> class_index::classes() const {
    vector<const class_info*> all = vector_from<const class_info*>(own_);
    address_map seen;
    for (const class_info* const info : own_) {
        seen[info] = 1;
    }
    for (const handle& each : joined_) {
        for (const class_info* const info : each.get()->classes()) {
            if (find(info->name()) == info && seen.find(info) == 0) {
                seen[info] = 1;
                all.push_back(info);
            }
        }
    }
    return all;
}

result<void> class_index::join(class_index& other) {
    if (origin_.mode != nullptr && other.origin_.mode != nullptr &&
        std::string_view{origin_.mode} != other.origin_.mode) {
        return make_error(errc::name_clash,
                          {"a catalog built ", other.origin_.mode, " cannot join one built ",
                           origin_.mode, "; build the host and its plugins in one mode"});
    }
    if (other.includes(*this)) {
        return make_error(errc::name_clash, {"a catalog cannot join itself, or one that it is in"});
    }
    for (const handle& each : joined_) {
        if (each.get() == &other) {
            return {};
        }
    }
    for (const class_info* const info : other.classes()) {
        const slice<const former_name> former = keel_codec(*info).form().former_names;
        for (std::size_t index = 0; index <= former.size(); ++index) {
            const std::string_view name =
                index == 0 ? info->name() : std::string_view{former[index - 1].name};
            if (const class_info* const clash = find_clash(name, info->type())) {
                return make_error(errc::name_clash,
                                  {clash->type().qualified_name(), " and another ",
                                   info->type().qualified_name(), " are both saved as ", name,
                                   "; give one a keel::named"});
            }
        }
    }
    link(other);
    if (origin_.services != nullptr && other.origin_.services != nullptr) {
        runtime::join(*origin_.services, *other.origin_.services);
    }
    return {};
}

void class_index::part(class_index& other) noexcept {
    detail::erase(other.hosts_, this);
    detail::erase_if(joined_, [&](const handle& each) { return each.get() == &other; });
    note_change();
}

void class_index::leave_hosts() noexcept {
    while (!hosts_.empty()) {
        hosts_.back()->part(*this);
    }
}

class_index::class_index(slice<const class_info* const> own, const origin& from)
    : own_(own), origin_(from) {
    for (const class_info* const info : own) {
        by_name_.push_back({info->name(), info});
        by_id_.push_back({info->type().id(), info});
        for (const former_name& each : keel_codec(*info).form().former_names) {
            by_former_name_.push_back({each.name, info});
        }
    }
    const auto is_before_by_name = [](const named_class& left, const named_class& right) {
        return left.name < right.name;
    };
    detail::sort(by_name_, is_before_by_name);
    detail::sort(by_former_name_, is_before_by_name);
    detail::sort(by_id_, [](const numbered_class& left, const numbered_class& right) {
        return left.id < right.id;
    });
    if (from.home != nullptr) {
        unloading_.on_unload(*from.home, from.on_unload, this);
    }
}

class_index::~class_index() {
    for (const handle& each : joined_) {
        detail::erase(each.get()->hosts_, this);
    }
}

void class_index::release() noexcept {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        delete this;
    }
}

void class_index::forget_classes(void* index) noexcept {
    class_index& self = *static_cast<class_index*>(index);
    const handle alive{&self}; // a host may be its last owner
    self.leave_hosts();
    self.own_ = {};
    self.by_name_.clear();
    self.by_former_name_.clear();
    self.by_id_.clear();
    self.origin_ = {};
    self.note_change();
}

const class_info* class_index::search(const vector<named_class>& sorted,
                                      std::string_view name) noexcept {
    for (std::size_t low = 0, high = sorted.size(); low != high;) {
        const std::size_t middle = low + ((high - low) / 2);
        const int order = sorted[middle].name.compare(name);
        if (order == 0) {
            return sorted[middle].info;
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return nullptr;
}

const class_info* class_index::find_clash(std::string_view name,
                                          const type_info& type) const noexcept {
    const class_info* clash = find_saved(name);
    if (clash != nullptr && clash->type() == type) {
        return nullptr;
    }
    for (auto host = hosts_.begin(); clash == nullptr && host != hosts_.end(); ++host) {
        clash = (*host)->find_clash(name, type);
    }
    return clash;
}

bool class_index::includes(const class_index& other) const noexcept {
    for (const handle& each : joined_) {
        if (each.get()->includes(other)) {
            return true;
        }
    }
    return this == &other;
}

void class_index::link(class_index& other) {
    joined_.reserve(joined_.size() + 1); // so that both links are made, or neither
    other.hosts_.push_back(this);
    joined_.emplace_back(&other);
    note_change();
}

void class_index::note_change() noexcept {
    ++changes_;
    names.clear();
    for (class_index* const host : hosts_) {
        host->note_change();
    }
}

error not_in_catalog(std::string_view name) {
    return make_error(errc::unregistered_class,
                      {"the class ", name, " is not in the catalog; add it to the registry"});
}

} // namespace keel::inline KEEL_ABI::detail
