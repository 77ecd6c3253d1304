#pragma once

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The parsed types of a snapshot or a patch. It never changes, and all that have the same types
/// share one. Its count is always atomic, because threads take it from one cache.
class image_schema {
public:
    /// The Definitions section and the Root section, with their tags.
    std::string tables;
    schema_ptr types = make_counted<schema>();
    /// In a patch's schema it means nothing.
    saved_type root_type;
    /// Whether some class `has_state_fields`.
    bool has_instances = false;

    [[nodiscard]] std::size_t size() const noexcept { return lineages_.size(); }

    [[nodiscard]] const saved_definition& definition(std::size_t index) const noexcept {
        return *types.get()->definitions[index];
    }

    /// All the fields of the class with this index, in the order of its records.
    [[nodiscard]] const vector<const saved_type*>& fields_of(std::size_t index) const noexcept {
        return lineages_[index].fields;
    }

    /// Parses `tables`, unless the result is known from an earlier call.
    KEEL_API static result<counted_ptr<image_schema>> find(std::string_view tables);

    friend void keel_retain(image_schema& shared) noexcept {
        shared.owners_.fetch_add(1, std::memory_order_relaxed);
    }

    friend void keel_release(image_schema& shared) noexcept {
        if (shared.owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            shared.destroy();
        }
    }

private:
    struct cached;

    KEEL_COLD inline bool parse(binary_reader& in);
    KEEL_NOINLINE KEEL_API void destroy() noexcept;

    vector<saved_lineage> lineages_;
    std::atomic<std::size_t> owners_{1};
};

using image_schema_ptr = counted_ptr<image_schema>;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/image_schema.ipp>
#endif
