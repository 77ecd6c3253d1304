#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_index.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>

#include <atomic>

namespace keel::inline KEEL_ABI::detail {

/// Stands for one version of a catalog, and does not keep the catalog alive. It may outlive the
/// catalog and its plugins, but its classes may be used only while some catalog has that version.
class borrowed_catalog {
public:
    explicit borrowed_catalog(const catalog& types) noexcept
        : version_(version_of(types)), token_(version_.token),
          view_(version_.token != nullptr ? types.existing_index() : nullptr) {}

    borrowed_catalog(const borrowed_catalog&) = delete;
    borrowed_catalog& operator=(const borrowed_catalog&) = delete;

    ~borrowed_catalog() { view_.index_.store(nullptr, std::memory_order_relaxed); }

    [[nodiscard]] static catalog_version version_of(const catalog& types) noexcept {
        const class_index* const index = types.existing_index();
        return index != nullptr ? index->version() : catalog_version{};
    }

    [[nodiscard]] const catalog_version& version() const noexcept { return version_; }

    /// For looking classes up. Do not make a `shared_catalog` of it.
    const catalog& operator*() const noexcept { return view_; }

private:
    catalog_version version_;
    counted_ptr<index_token> token_;
    catalog view_;
};

} // namespace keel::inline KEEL_ABI::detail
