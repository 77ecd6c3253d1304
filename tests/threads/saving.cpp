#include "support/saving.hpp"
#include "support/no_leaks.hpp"
#include "support/scene.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <thread>
#include <vector>

namespace {

using namespace scene;

TEST_CASE_METHOD(support::no_leaks, "threads save one graph and load copies, with one catalog") {
    const keel::catalog shared{keel::registry<Node, Model, Mesh>{}};
    const keel::ref<Node> root = keel::make<Node>();
    root->add<Model>()->mesh = root->add<Node>()->add<Model>()->mesh = keel::make<Mesh>();

    std::vector<keel::ref<Node>> copies(4);
    std::vector<std::thread> threads;
    threads.reserve(copies.size());
    for (keel::ref<Node>& copy : copies) {
        threads.emplace_back([&shared, &root, &copy] {
            for (int round = 0; round < 100; ++round) {
                copy = *keel::from_bytes<keel::ref<Node>>(shared, *keel::to_bytes(shared, root));
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    for (const keel::ref<Node>& copy : copies) {
        CHECK(support::bytes_of(copy, shared) == support::bytes_of(root, shared));
    }
}

} // namespace
