#pragma once

#include <keel/catalog/catalog.hpp>

#include <keel/catalog/class_index.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI {

catalog::catalog(const class_info* const* infos, std::size_t count, detail::code_module& home)
    : index_(detail::class_index::make({infos, count}, home).detach()) {}

catalog::catalog(detail::class_index& shared) noexcept : index_(&shared), is_share_(true) {
    keel_retain(shared);
}

catalog::catalog(const catalog& other) : index_(other.index().copy().detach()) {}

catalog::~catalog() {
    if (!is_share_) {
        index_->leave_hosts();
    }
    keel_release(*index_);
}

const class_info* catalog::find(std::string_view name) const noexcept {
    return index().find(name);
}

const class_info* catalog::find_saved(std::string_view name) const noexcept {
    return index().find_saved(name);
}

const class_info* catalog::find(const type_info& type) const noexcept {
    return index().find(type);
}

std::vector<const class_info*> catalog::classes() const {
    const detail::vector<const class_info*> all = index().classes();
    return {all.begin(), all.end()};
}

result<void> catalog::join(const catalog& other) {
    return index().join(other.index());
}

result<void> catalog::join(const catalog&& other) {
    // No catalog owns the copy, so no destructor takes its classes away again.
    return index().join(*other.index().copy().get());
}

void catalog::part(const catalog& other) noexcept {
    index().part(other.index());
}

detail::class_index& catalog::index() const noexcept {
    detail::expects(index_ != nullptr,
                    "keel: a global catalog was used before its constructor ran; make it a "
                    "static inside a function");
    return *index_;
}

result<ref<any_object>> catalog::create_as(const type_info& wanted, std::string_view name,
                                           const load_context& context) const {
    const class_info* const info = find(name);
    if (info == nullptr) {
        return detail::not_in_catalog(name);
    }
    if (!info->type().is_a(wanted)) {
        return detail::make_error(errc::wrong_type, {"a ", name, " is not a ", wanted.name()});
    }
    return info->create(context);
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies first
detail::shared_catalog& detail::shared_catalog::operator=(const shared_catalog& other) noexcept {
    shared_catalog copy{other};
    class_index* const old = share_.index_;
    share_.index_ = copy.share_.index_;
    copy.share_.index_ = old;
    return *this;
}

} // namespace keel::inline KEEL_ABI
