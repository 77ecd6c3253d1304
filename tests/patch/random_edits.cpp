#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/saving.hpp"

#include <keel/patch.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace {

using namespace dungeon;
using support::no_leaks;
using support::succeeded;
using support::value_of;

constexpr std::uint32_t seeds = 50;

void edit_a_little(random_editor& editor, Entity& root) {
    for (std::size_t count = 1 + editor.below(12); count != 0; --count) {
        editor.edit(root);
    }
}

} // namespace

TEST_CASE_METHOD(no_leaks, "A patch leads from one random state to the next, and back") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_editor editor{seed};
        const keel::ref<Entity> root = editor.make_graph(60);
        const keel::ref<Entity> copy = copy_of(root);
        for (int round = 0; round < 4; ++round) {
            const std::string old_state = state_of(root);
            const std::string old_bytes = bytes_of(root);
            const keel::snapshot before = value_of(keel::take_snapshot(types(), root));
            edit_a_little(editor, *root);
            const keel::patch change = value_of(keel::diff(before, root));
            const std::string new_state = state_of(root);
            const std::string new_bytes = bytes_of(root);
            INFO("seed " << seed << ", round " << round << "\n" << change.text());
            REQUIRE(change.empty() == change.text().empty());
            REQUIRE(change.base() == before.fingerprint());

            const keel::apply_options exactly{.stale = keel::stale::refuse};
            const keel::patch sent = support::reloaded(change);
            REQUIRE(sent.text() == change.text());
            REQUIRE(succeeded(keel::apply(types(), sent, copy, exactly)));
            REQUIRE(state_of(copy) == new_state);
            REQUIRE(value_of(keel::take_snapshot(types(), copy)).fingerprint() ==
                    change.inverse().base());
            REQUIRE(succeeded(keel::apply(types(), sent.inverse(), copy)));
            REQUIRE(state_of(copy) == old_state);
            REQUIRE(succeeded(keel::apply(types(), change, copy)));
            REQUIRE(state_of(copy) == new_state);

            REQUIRE(succeeded(keel::apply(types(), change.inverse(), root, exactly)));
            REQUIRE(bytes_of(root) == old_bytes);
            REQUIRE(succeeded(keel::apply(types(), change, root)));
            REQUIRE(bytes_of(root) == new_bytes);
        }
    }
}

TEST_CASE_METHOD(no_leaks, "Snapshots of random states are restored in any order") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_editor editor{seed + 1000};
        const keel::ref<Entity> root = editor.make_graph(60);
        std::vector<keel::snapshot> snapshots;
        std::vector<std::string> states;
        for (int round = 0; round < 4; ++round) {
            snapshots.push_back(value_of(keel::take_snapshot(types(), root)));
            states.push_back(bytes_of(root));
            edit_a_little(editor, *root);
        }
        for (int round = 0; round < 6; ++round) {
            const std::size_t index = editor.below(snapshots.size());
            INFO("seed " << seed << ", round " << round << "\n"
                         << value_of(keel::diff(snapshots[index], root)).inverse().text());
            REQUIRE(succeeded(keel::restore(snapshots[index], root)));
            REQUIRE(bytes_of(root) == states[index]);
            REQUIRE(value_of(keel::diff(snapshots[index], root)).empty());
        }
        const keel::byte_buffer file =
            value_of(keel::to_bytes(types(), snapshots[0], {.ids = keel::ids::all}));
        REQUIRE(support::hex_of(file) == states[0]);
    }
}

TEST_CASE_METHOD(no_leaks, "A graph loaded in place equals the random graph that was saved") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_editor editor{seed + 2000};
        const keel::ref<Entity> root = editor.make_graph(60);
        const keel::ref<Entity> copy = copy_of(root);
        for (int round = 0; round < 3; ++round) {
            INFO("seed " << seed << ", round " << round);
            edit_a_little(editor, *root);
            edit_a_little(editor, *copy);
            const keel::byte_buffer file =
                value_of(keel::to_bytes(types(), root, {.ids = keel::ids::all}));
            REQUIRE(succeeded(keel::from_bytes_into(types(), copy, file)));
            REQUIRE(state_of(copy) == state_of(root));
        }
    }
}

TEST_CASE_METHOD(no_leaks, "A patch that fails on a graph that has moved on changes nothing") {
    int failures = 0;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_editor editor{seed + 3000};
        const keel::ref<Entity> root = editor.make_graph(60);
        const keel::ref<Entity> copy = copy_of(root);
        const keel::snapshot before = value_of(keel::take_snapshot(types(), root));
        edit_a_little(editor, *root);
        const keel::patch change = value_of(keel::diff(before, root));
        for (const keel::stale rule :
             {keel::stale::refuse, keel::stale::overwrite, keel::stale::skip}) {
            INFO("seed " << seed << "\n" << change.text());
            edit_a_little(editor, *copy);
            const std::string state = state_of(copy);
            const keel::snapshot moved_on = value_of(keel::take_snapshot(types(), copy));
            if (const keel::result<void> done = keel::apply(types(), change, copy, {.stale = rule});
                !succeeded(done)) {
                ++failures;
                REQUIRE(rule != keel::stale::skip);
                REQUIRE(done.error().code() == keel::errc::stale_patch);
            } else {
                REQUIRE(succeeded(keel::restore(moved_on, copy)));
            }
            REQUIRE(state_of(copy) == state);
        }
    }
    CHECK(failures > 0);
}
