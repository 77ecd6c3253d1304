#include "portable/golden.hpp"

#include <keel/flow.hpp>

#include <cmath>
#include <map>
#include <string>

namespace {

using namespace portable;
namespace flow = keel::flow;

const keel::catalog nodes{keel::registry<flow::graph, flow::clock, flow::delay>{}};

PORTABLE_TEST("a running graph is saved and resumed the same everywhere") {
    const flow::host host{nodes};
    keel::ref<flow::graph> logic = keel::make<flow::graph>();
    logic->add<flow::clock>("clock", 0.7);
    logic->add<flow::delay>("wait", 1.1);
    require_success(logic->wire(nodes, "clock", "tick", "wait", "in", "tock"));
    require_success(logic->start(host));
    require_success(logic->post("clock", "start"));
    for (int frame = 0; frame < 90; ++frame) {
        require_success(logic->update(1.0 / 60));
    }
    require_success(logic->post("wait", "in", keel::compound{-1, 2.5}, true));

    logic = reproduced("flow.keel", logic, nodes);
    require_success(logic->start(host));
    flow::delay& wait = *logic->find<flow::delay>("wait");
    std::string heard;
    const auto listen = [&]() -> flow::task {
        for (;;) {
            const keel::value got = co_await wait.out;
            heard += keel::value{std::lround(wait.now() * 10)}.text() + got.text();
        }
    };
    wait.run(listen());
    require_success(logic->update(1.25));
    expect(heard == R"(18"tock"25"tock"26((-1, 2.5), true))");
    wait.cancel_tasks();
}

enum class Tide { low, high };

struct Cargo {
    int crates;
    Tide tide;
};

using Manifest = std::map<std::string, Cargo>;

/// A delay in which an enum, a struct and a map wait.
keel::ref<flow::graph> with_cargo(const flow::host& host) {
    keel::ref<flow::graph> logic = keel::make<flow::graph>();
    auto& wait = logic->add<flow::delay>("wait");
    require_success(logic->start(host));
    wait.in(Tide::high);
    wait.in(Cargo{3, Tide::high});
    wait.in(Manifest{{"tea", {4, Tide::low}}});
    return logic;
}

void expect_cargo(flow::graph& logic, const flow::host& host) {
    keel::compound heard;
    logic.find<flow::delay>("wait")->out.connect(
        [&heard](const keel::value& got) { heard.push_back(got); });
    require_success(logic.start(host));
    require_success(logic.update(1));
    expect(value_of(heard.at(0).as<Tide>()) == Tide::high);
    expect(keel::value{value_of(heard.at(1).as<Cargo>())} == Cargo{3, Tide::high});
    expect(value_of(heard.at(2).as<Manifest>()).at("tea").crates == 4);
}

PORTABLE_TEST("values that wait are saved with their types") {
    const flow::host host{nodes};
    for (const auto& loaded : reproduced_forms("flow_typed", with_cargo(host), nodes)) {
        expect_cargo(*loaded, host);
    }
}

PORTABLE_TEST("values that version 0.2.0 saved as names and compounds still arrive") {
    const flow::host host{nodes};
    expect_cargo(
        *value_of(only_read<keel::ref<flow::graph>>("flow_flat.keel", with_cargo(host), nodes)),
        host);
}

} // namespace
