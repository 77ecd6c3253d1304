// error: keel: this type would point into the value
#include <keel/value.hpp>

#include <string_view>

const auto text = keel::value{"creak"}.as<std::string_view>();
