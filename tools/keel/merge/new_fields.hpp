#pragma once

#include "merge_state.hpp"

#include <map>
#include <string_view>
#include <tuple>

namespace tool::merging {

/// Judges the values of a field that the base lacks, or whose struct has gained a field.
///
/// A save writes such a value for every object, and a file does not say which ones are the default.
/// So each may be an edit. It can be dropped with its object only if all objects of the class have
/// got the same value: then it says nothing about that one object, and the others still have it.
class new_fields {
public:
    explicit new_fields(merge_state& state) noexcept : state_(state) {}

    /// Whether the branch has added the same to this field in every object of the class, and the
    /// other branch still has one of those objects.
    bool is_same_everywhere(side branch, std::string_view class_name, std::string_view field_name);

private:
    bool compare_all(side branch, std::string_view class_name, std::string_view field_name);

    merge_state& state_;
    std::map<std::tuple<side, std::string_view, std::string_view>, bool> known_;
};

} // namespace tool::merging
