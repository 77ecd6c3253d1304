#include "support/saving.hpp"
#include "support/no_leaks.hpp"
#include "support/scene.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <string>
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

TEST_CASE_METHOD(support::no_leaks, "threads that save one graph at once agree on its new ids") {
    const keel::catalog shared{keel::registry<Node, Model, Mesh>{}};
    const keel::save_options with_ids{.ids = keel::ids::all};
    for (int round = 0; round < 20; ++round) {
        const keel::ref<Node> root = keel::make<Node>();
        std::vector<keel::ref<Model>> models(200);
        for (keel::ref<Model>& each : models) {
            each = keel::ref<Model>{root->add<Node>()->add<Model>()};
        }
        // Every other round, the root has ids already, and a file loaded twice brings repeats.
        std::vector<keel::ref<Node>> level{root};
        if (round % 2 == 0) {
            const keel::byte_buffer file = *keel::to_bytes(shared, root, with_ids);
            level.push_back(*keel::from_bytes<keel::ref<Node>>(shared, file));
        }
        std::array<keel::byte_buffer, 3> files;
        std::vector<std::thread> threads;
        threads.reserve(files.size());
        for (keel::byte_buffer& file : files) {
            threads.emplace_back([&] { file = *keel::to_bytes(shared, level, with_ids); });
        }
        const std::vector<keel::weak<Model>> watchers(models.begin(), models.end());
        for (std::thread& thread : threads) {
            thread.join();
        }
        for (const keel::byte_buffer& file : files) {
            CHECK((file == support::bytes_of(level, shared)));
        }
    }
}

TEST_CASE_METHOD(support::no_leaks, "kept plans pass between threads, while kept data lives on") {
    const keel::catalog shared{keel::registry<Node, Model, Mesh>{}};
    const keel::catalog without_models{keel::registry<Node>{}};
    const keel::catalog empty;
    const keel::ref<Node> root = keel::make<Node>();
    root->add<Model>();
    const keel::byte_buffer file = support::bytes_of(root, shared);

    std::atomic<int> wrong = 0;
    const auto work = [&] {
        keel::memory_pipe pipe;
        const keel::writer first_to_share{empty, pipe};
        for (int round = 0; round < 50; ++round) {
            const Vec3 point{static_cast<float>(round), 0, 0};
            const keel::catalog own{keel::registry<Node, Model, Mesh>{}};
            const auto kept = *keel::from_bytes<keel::ref<Node>>(without_models, file,
                                                                 {.unknown = keel::unknown::keep});
            const bool is_right =
                *keel::from_bytes<Vec3>(empty, *keel::to_bytes({}, point)) == point &&
                *keel::to_bytes(own, *keel::clone(shared, root)) == file &&
                keel::kept_class_name(*kept->children.at(0)) == "Model" &&
                keel::to_bytes(without_models, kept).has_value() &&
                keel::document::from_bytes(file)->to_bytes().has_value();
            wrong += is_right ? 0 : 1;
        }
    };
    // The second group takes over the plans that the first has left.
    for (int group = 0; group < 2; ++group) {
        std::array<std::thread, 4> threads;
        for (std::thread& thread : threads) {
            thread = std::thread{work};
        }
        for (std::thread& thread : threads) {
            thread.join();
        }
    }
    CHECK(wrong == 0);
}

const keel::catalog& shared_types() {
    static const keel::catalog catalog{keel::registry<Node, Model, Mesh>{}};
    return catalog;
}

TEST_CASE_METHOD(support::no_leaks, "writers on several threads share objects and arrays") {
    constexpr std::size_t count = 300;
    std::array<std::vector<keel::ref<Mesh>>, 3> work;
    for (std::size_t index = 0; index < count; ++index) {
        const keel::ref<Mesh> mesh = keel::make<Mesh>();
        mesh->vertices = {Vec3{static_cast<float>(index), 0, 0}};
        for (std::vector<keel::ref<Mesh>>& meshes : work) {
            meshes.push_back(mesh);
        }
    }
    // The last thread to let go of a mesh ends it, while the others' writers are watching.
    std::atomic<std::size_t> arrived = 0;
    std::vector<std::thread> threads;
    threads.reserve(work.size());
    for (std::vector<keel::ref<Mesh>>& meshes : work) {
        threads.emplace_back([&meshes, &arrived] {
            keel::memory_pipe pipe;
            keel::writer out{shared_types(), pipe};
            keel::reader in{shared_types(), pipe};
            for (; !meshes.empty() && out.write(meshes.back()); meshes.pop_back()) {
                if (in.read<keel::ref<Mesh>>().value()->vertices[0] == meshes.back()->vertices[0]) {
                    arrived.fetch_add(1, std::memory_order_relaxed);
                }
                std::this_thread::yield();
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    CHECK(arrived == work.size() * count);
}

class Witness : public keel::object<Witness, Spatial> {
public:
    std::thread::id made_on = std::this_thread::get_id();
    std::thread::id loaded_on;

    void on_loaded() override { loaded_on = std::this_thread::get_id(); }

    friend constexpr auto describe(keel::tag<Witness>) {
        return keel::members(keel::member<&Witness::made_on>().transient(),
                             keel::member<&Witness::loaded_on>().transient());
    }
};

TEST_CASE_METHOD(support::no_leaks, "a worker runs a load's code, and hands the result over") {
    const keel::catalog witnesses{keel::registry<Witness>{}};
    const keel::byte_buffer bytes = support::bytes_of(keel::make<Witness>(), witnesses);
    keel::ref<Witness> loaded;
    std::thread::id told_on;
    const auto listen = [&](const keel::progress&) {
        told_on = std::this_thread::get_id();
        return true;
    };
    std::thread worker{[&] {
        loaded = *keel::from_bytes<keel::ref<Witness>>(witnesses, bytes, {.progress = listen});
    }};
    const std::thread::id id = worker.get_id();
    worker.join();
    CHECK((loaded->made_on == id && loaded->loaded_on == id && told_on == id));
}

TEST_CASE_METHOD(support::no_leaks, "another thread cancels a load that is under way") {
    const keel::ref<Node> root = keel::make<Node>();
    for (int child = 0; child < 100; ++child) {
        root->add<Node>(std::string(8000, 'x'));
    }
    const keel::byte_buffer bytes = support::bytes_of(root, shared_types());
    std::atomic<bool> has_begun = false;
    std::atomic<bool> quits = false;
    const auto listen = [&](const keel::progress& now) {
        has_begun = now.done != 0;
        while (has_begun && !quits) {
            std::this_thread::yield();
        }
        return !quits;
    };
    keel::result<keel::ref<Node>> loaded = keel::ref<Node>{};
    std::thread worker{[&] {
        loaded = keel::from_bytes<keel::ref<Node>>(shared_types(), bytes, {.progress = listen});
    }};
    while (!has_begun) {
        std::this_thread::yield();
    }
    CHECK(alive() > 101);
    quits = true;
    worker.join();
    CHECK(support::refused(loaded, keel::errc::cancelled, ""));
    CHECK(alive() == 101);
}

} // namespace
