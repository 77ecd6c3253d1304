#include "imgui/scene.hpp"

#include <algorithm>
#include <utility>

namespace imgui_test {

keel::result<void> Rack::set_lamps(std::vector<keel::ref<Lamp>> given) {
    if (given.size() > room) {
        return keel::error{keel::errc::bad_value, "the rack is full"};
    }
    std::ranges::sort(given, {},
                      [](const keel::ref<Lamp>& each) { return each ? each->name : ""; });
    lamps_ = std::move(given);
    return {};
}

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Node, Lamp, Door, Rack, Chest>{}};
    return all;
}

} // namespace imgui_test
