// Starts subgraphs of 8 nodes and ends them again: one in a running graph, and many with a new one.

#include "harness/row.hpp"

#include <keel/flow.hpp>

#include <string>

namespace {

namespace flow = keel::flow;

/// A running graph, and a cache that has the source of a fuse.
struct fuse_box {
    fuse_box() {
        assets.add_loader<flow::graph>([this](keel::asset_job&) { return make_fuse(); });
        source = assets.get<flow::graph>("fuse");
        logic->start(host).value();
    }

    /// Once it is lit, it burns, hisses, waits and bangs.
    [[nodiscard]] keel::ref<flow::graph> make_fuse() const {
        keel::ref<flow::graph> fuse = keel::make<flow::graph>();
        fuse->add<flow::input>("light");
        fuse->add<flow::parameter>("length", 1.0);
        fuse->add<flow::proxy>("lit");
        fuse->add<flow::delay>("burn");
        fuse->add<flow::output>("hiss");
        fuse->add<flow::delay>("silence", 0.5);
        fuse->add<flow::variable>("last");
        fuse->add<flow::output>("bang");
        fuse->wire(types, "length", "changed", "burn", "set_seconds").value();
        fuse->wire(types, "light", "out", "lit", "in").value();
        fuse->wire(types, "lit", "out", "burn", "in").value();
        fuse->wire(types, "burn", "out", "hiss", "in").value();
        fuse->wire(types, "burn", "out", "silence", "in").value();
        fuse->wire(types, "silence", "out", "last", "set").value();
        fuse->wire(types, "silence", "out", "bang", "in").value();
        return fuse;
    }

    /// Starts `added`, and checks that it bangs on time.
    void try_out(const keel::ref<flow::subgraph>& added) {
        logic->add("fuse", added).value();
        int bangs = 0;
        added->instance->find<flow::output>("bang")->out.connect([&] { ++bangs; });
        logic->post("fuse", "light").value();
        bench::verify(logic->update(1.4) && bangs == 0 && logic->update(0.2) && bangs == 1,
                      "the fuse does not work");
        logic->remove("fuse");
    }

    const keel::catalog types{keel::registry<flow::graph, flow::subgraph, flow::input, flow::output,
                                             flow::parameter, flow::proxy, flow::delay>{}};
    keel::asset_cache assets{types};
    const flow::host host{types, assets};
    keel::asset<flow::graph> source;
    const keel::ref<flow::graph> logic = keel::make<flow::graph>();
};

void starts(benchmark::State& state) {
    fuse_box box;
    for ([[maybe_unused]] const auto iteration : state) {
        box.logic->add("fuse", keel::make<flow::subgraph>(box.source)).value();
        box.logic->update(0).value();
        box.logic->remove("fuse");
    }
    box.try_out(keel::make<flow::subgraph>(box.source));
}

void spawns(benchmark::State& state) {
    fuse_box box;
    const auto plan = keel::make_prototype(box.types, box.make_fuse()).value();
    for ([[maybe_unused]] const auto iteration : state) {
        const keel::ref<flow::graph> made = plan.spawn().value();
        benchmark::DoNotOptimize(made.get());
    }
    box.try_out(keel::make<flow::subgraph>(plan.spawn().value()));
}

constexpr int use_count = 16;

/// The time is that of one subgraph. The start saves their source only once.
void starts_many(benchmark::State& state) {
    fuse_box box;
    while (state.KeepRunningBatch(use_count)) {
        const keel::ref<flow::graph> level = keel::make<flow::graph>();
        for (int index = 0; index < use_count; ++index) {
            level->add<flow::subgraph>(std::to_string(index), box.source);
        }
        level->start(box.host).value();
        bench::verify(level->find<flow::delay>("15/burn") != nullptr, "a subgraph has no copy");
    }
}

const bench::registration many_row{{
    .name = "subgraph: 16 in one start",
    .keel = starts_many,
    .peers = {{"spawn", spawns, bench::at_most(2)}},
}};

const bench::registration subgraph_row{{
    .name = "subgraph: 1 added",
    .keel = starts,
    .peers = {{"spawn", spawns, bench::at_most(2)}},
}};

} // namespace
