// Makes, saves and loads one each of 500 classes that this file cannot see.

#include "prop.hpp"

#include <keel/keel.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace {

using Props = std::vector<keel::ref<Prop>>;

constexpr int class_count = 500;

std::string class_name(int number) {
    return std::string{"Prop"}.append(std::to_string(number));
}

} // namespace

int main() {
    Props props;
    for (int number = 1; number <= class_count; ++number) {
        props.push_back(prop_catalog().create<Prop>(class_name(number)).value());
        props.back()->number = number;
    }
    keel::save(prop_catalog(), props, "props.keel").value();

    int matches = 0;
    for (const keel::ref<Prop>& prop : keel::load<Props>(prop_catalog(), "props.keel").value()) {
        if (prop->number == matches + 1 && keel::type_of(*prop).name() == class_name(matches + 1)) {
            ++matches;
        }
    }
    std::printf("%d of %d objects kept their class and their number\n", matches, class_count);
    return matches == class_count ? 0 : 1;
}
