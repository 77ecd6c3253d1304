#pragma once

#include <keel/catalog/catalog.hpp>

#include <keel/catalog/class_index.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/text.hpp>
#include <keel/core/to_std_vector.hpp>

namespace keel::inline KEEL_ABI {

void catalog::set_classes(const class_info* const* infos, std::size_t count,
                          detail::code_module& home) {
    detail::run_hiding_cold_calls([&] {
        index_.store(detail::class_index::make({infos, count}, home).detach(),
                     std::memory_order_relaxed);
    });
}

catalog::catalog(detail::class_index& shared) noexcept : index_(&shared), is_share_(true) {
    keel_retain(shared);
}

catalog::catalog(const catalog& other) : index_(other.index().copy().detach()) {}

void catalog::release() noexcept {
    detail::class_index& own = *index_.load(std::memory_order_relaxed);
    if (!is_share_) {
        own.leave_hosts();
    }
    keel_release(own);
}

const class_info* catalog::find(std::string_view name) const noexcept {
    const detail::class_index* const own = existing_index();
    return own != nullptr ? own->find(name) : nullptr;
}

const class_info* catalog::find_saved(std::string_view name) const noexcept {
    const detail::class_index* const own = existing_index();
    return own != nullptr ? own->find_saved(name) : nullptr;
}

const class_info* catalog::find(const type_info& type) const noexcept {
    const detail::class_index* const own = existing_index();
    return own != nullptr ? own->find(type) : nullptr;
}

std::vector<const class_info*> catalog::classes() const {
    const detail::class_index* const own = existing_index();
    return detail::to_std_vector(own != nullptr ? own->classes()
                                                : detail::vector<const class_info*>{});
}

result<void> catalog::join(const catalog& other) {
    return index().join(other.index());
}

result<void> catalog::join(const catalog&& other) {
    // No catalog owns the copy, so no destructor takes its classes away again.
    return index().join(*other.index().copy().get());
}

void catalog::part(const catalog& other) noexcept {
    if (existing_index() != nullptr && other.existing_index() != nullptr) {
        existing_index()->part(*other.existing_index());
    }
}

std::size_t catalog::revision() const noexcept {
    const detail::class_index* const own = existing_index();
    return own != nullptr ? own->names.revision : 0;
}

detail::class_index* catalog::make_empty_index() {
    return detail::class_index::make({}, detail::this_module).detach();
}

detail::class_index& catalog::index() const {
    detail::class_index* found = existing_index();
    if (found == nullptr) {
        // Threads may share the catalog. The first index to be stored wins.
        auto made = detail::class_index::handle::adopt(make_index_());
        if (index_.compare_exchange_strong(found, made.get(), std::memory_order_acq_rel)) {
            found = made.detach();
        }
    }
    return *found;
}

result<ref<any_object>> catalog::create_as(const type_info& wanted, std::string_view name,
                                           const load_context& context) const {
    const detail::found_name* const known = keel_index(*this).names.classes.find(nullptr, name);
    if (known != nullptr && (&known->info->type() == &wanted || known->info->type().is_a(wanted)))
        [[likely]] {
        return known->info->create(context);
    }
    return search_and_create(wanted, name, context);
}

result<ref<any_object>> catalog::search_and_create(const type_info& wanted, std::string_view name,
                                                   const load_context& context) const {
    const class_info* const info = find(name);
    if (info == nullptr) {
        return detail::not_in_catalog(name);
    }
    keel_index(*this).names.classes.add(nullptr, name, {info});
    if (!info->type().is_a(wanted)) {
        return detail::make_error(errc::wrong_type, {"a ", name, " is not a ", wanted.name()});
    }
    return info->create(context);
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies first
detail::shared_catalog& detail::shared_catalog::operator=(const shared_catalog& other) noexcept {
    shared_catalog copy{other};
    copy.share_.index_ = share_.index_.exchange(copy.share_.index_);
    return *this;
}

} // namespace keel::inline KEEL_ABI
