#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Decides whether what a `std::shared_ptr` of an instance leads to is the instance's copy of an
/// equal value in the prefab. It is not if more pointers share it, or if the instance has another
/// copy already. The pointer is then an override, so that a load shares as the graph does.
class shared_value_pairs final : public array_judge, private value_visitor {
public:
    /// Counts the pointers to each value of a whole image. Call it for both images.
    KEEL_API void count(const graph_image& image);

    /// Call it before each instance is compared.
    void begin_instance() noexcept { copies_.clear(); }

    KEEL_API bool may_pair(const graph_image::array& in_prefab,
                           const graph_image::array& living) override;

private:
    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;

    value_walker walker_;
    const graph_image* image_ = nullptr;
    address_map mentions_;
    /// For each of the prefab's values, the index in `partners_` plus one of the instance's copy.
    address_map copies_;
    vector<const graph_image::array*> partners_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/shared_value_pairs.ipp>
#endif
