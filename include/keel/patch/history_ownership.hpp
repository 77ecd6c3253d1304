#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Finds the objects that the root would no longer own, if some records of a baseline were replaced
/// with fresh ones. From each object that loses an owner, it searches up through the other owners
/// for the root. So it sees through cycles, and never walks what a moved or shared object owns.
class ownership_change {
public:
    explicit ownership_change(const history_baseline& baseline) noexcept : baseline_(baseline) {}

    /// Call it once. The new side of each change is a fresh record.
    KEEL_API result<void> find_leaving(const vector<record_change>& changes);

    /// They all have records in the baseline.
    [[nodiscard]] const vector<const void*>& leaving() const noexcept { return leaving_; }

    [[nodiscard]] bool is_leaving(const void* key) const noexcept {
        return fates_.find(key) == leaves;
    }

    [[nodiscard]] bool is_fresh(const void* key) const noexcept { return fresh_.find(key) != 0; }

private:
    enum fate : std::uint8_t { undecided, searched, stays, leaves };

    /// An owning handle in a fresh record. Those with one target form a list, numbered from 1.
    struct fresh_link {
        const void* owner;
        std::uint32_t next;
    };

    /// An object on the way up, with the links to it that are still to be tried.
    struct search_step {
        const void* key;
        std::uint32_t fresh;
        std::uint32_t committed;
    };

    /// Null once there is none left.
    inline const void* next_owner(search_step& step) const noexcept;

    inline void decide(const void* key);

    const history_baseline& baseline_;
    address_map fresh_;
    vector<fresh_link> fresh_links_;
    address_map first_fresh_links_;
    address_map fates_;
    vector<const void*> leaving_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_ownership.ipp>
#endif
