#pragma once

#include "merge_state.hpp"

#include <map>
#include <optional>
#include <string_view>
#include <utility>

namespace tool::merging {

/// Guesses the default of a field that the base leaves out, or that is new in its class.
///
/// A save writes that field for every object, although nobody has edited them. A file does not say
/// what the default is. So it is taken to be the value that most of those objects have, and two at
/// least.
class field_defaults {
public:
    explicit field_defaults(merge_state& state) noexcept : state_(state) {}

    /// The result is left out if the branch has no such value.
    value find(side branch, std::string_view class_name, std::string_view field_name);

private:
    /// A class and one of its fields.
    using place = std::pair<std::string_view, std::string_view>;

    std::map<place, value> count(side branch);

    merge_state& state_;
    three<std::optional<std::map<place, value>>> found_;
};

} // namespace tool::merging
