// One frame of the property panel and of the outliner, with 100,000 elements or objects. Each is
// scrolled to its end, and compared with a small one that fills the same screen.

#include "harness/row.hpp"

#include <keel/imgui.hpp>

#include <imgui.h>

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

namespace {

struct Vec3 {
    float x, y, z;
};

class Node;

struct NodeData {
    std::string name;
    Vec3 position{};
    float speed = 1;
    bool is_visible = true;
    std::vector<Vec3> path;
    std::vector<keel::ref<Node>> children;
};

class Node : public keel::object<Node, NodeData> {};

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Node>{}};
    return all;
}

/// An ImGui context with one window, which is scrolled to its end.
class window {
public:
    window() {
        ImGui::CreateContext();
        ImGuiIO& input = ImGui::GetIO();
        input.IniFilename = nullptr;
        input.DisplaySize = {500, 1000};
        unsigned char* pixels = nullptr;
        int size = 0;
        input.Fonts->GetTexDataAsAlpha8(&pixels, &size, &size);
    }

    window(const window&) = delete;
    window& operator=(const window&) = delete;
    ~window() { ImGui::DestroyContext(); }

    void frame(const std::function<void()>& contents) const {
        ImGui::NewFrame();
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
        ImGui::Begin("frame", nullptr, ImGuiWindowFlags_NoTitleBar);
        ImGui::SetScrollY(ImGui::GetScrollMaxY());
        contents();
        ImGui::End();
        ImGui::Render();
    }

    void measure(benchmark::State& state, const std::function<void()>& contents) const {
        for (int settling = 0; settling < 5; ++settling) {
            frame(contents);
        }
        for ([[maybe_unused]] auto _ : state) {
            frame(contents);
        }
        bench::verify(ImGui::GetDrawData()->TotalVtxCount > 200, "the rows were not drawn");
    }
};

template <class Container>
void show_container(benchmark::State& state, int count) {
    Container shown;
    for (int index = 0; index < count; ++index) {
        if constexpr (requires { shown.try_emplace("", 0); }) {
            shown.try_emplace(std::to_string(index), index);
        } else {
            shown.insert(shown.end(), typename Container::value_type{});
        }
    }
    window{}.measure(state, [&] { keel::imgui::inspect(keel::inspect(types(), shown)); });
}

void show_selection(benchmark::State& state, int count) {
    std::vector<keel::ref<Node>> nodes;
    std::vector<keel::cursor> selected;
    selected.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) {
        selected.push_back(keel::inspect(types(), *nodes.emplace_back(keel::make<Node>())));
    }
    window{}.measure(state, [&] { keel::imgui::inspect(selected); });
}

/// One overridden object in an instance of so many. Most frames do not refresh its marks.
void show_member(benchmark::State& state, int count) {
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / "keel_panel_benchmark";
    std::filesystem::create_directories(folder);
    keel::asset_cache assets{types()};
    assets.mount(keel::folder::open(folder).value());
    const keel::ref<Node> level = keel::make<Node>();
    for (int index = 0; index < count; ++index) {
        level->children.push_back(keel::make<Node>());
    }
    keel::make_prefab(assets, *level, "level.keel").value();
    std::filesystem::remove(folder / "level.keel");
    Node& shown = *level->children.back();
    shown.speed = 2;
    window{}.measure(state, [&] { keel::imgui::inspect(keel::inspect(types(), shown)); });
}

/// Each frame moves the mouse, and so sets a number and merges that into the history.
void drag_beside_list(benchmark::State& state, int count) {
    const keel::ref<Node> node = keel::make<Node>();
    node->path.resize(static_cast<std::size_t>(count));
    keel::history edits{types(), node};
    int frames = 0;
    window{}.measure(state, [&] {
        keel::imgui::inspect(keel::inspect(types(), *node), {.history = &edits});
        ImGui::GetIO().AddMousePosEvent(frames < 3 ? 250.0F : 300.0F + (frames % 2 != 0 ? 9.0F : 0),
                                        85);
        ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, ++frames > 1);
    });
    bench::verify(edits.size() == 1, "the drag was not one step");
}

template <bool IsDeep>
void show_tree(benchmark::State& state, int count) {
    const keel::ref<Node> root = keel::make<Node>();
    Node* last = root.get();
    for (int index = 0; index < count; ++index) {
        last = (IsDeep ? *last : *root).children.emplace_back(keel::make<Node>()).get();
    }
    last->name = "last";
    bool is_last_shown = false;
    const keel::imgui::options options{.name_of = [&](const keel::cursor& object) {
        std::string name = object["name"].as<std::string>().value();
        is_last_shown = is_last_shown || name == "last";
        return name;
    }};
    const window screen;
    keel::imgui::outliner tree;
    const auto draw = [&] { tree.draw(keel::inspect(types(), *root), options); };
    tree.select(keel::inspect(types(), *last));
    for (int frames = 0; frames < count && !is_last_shown; ++frames) {
        screen.frame(draw);
    }
    bench::verify(is_last_shown, "the last object was not shown");
    screen.measure(state, draw);
}

bench::row sized(std::string name, void (*work)(benchmark::State&, int), int many = 100'000,
                 int few = 100) {
    return {.name = std::move(name),
            .keel = [=](benchmark::State& state) { work(state, many); },
            .peers = {{std::to_string(few) + " of them",
                       [=](benchmark::State& state) { work(state, few); }}},
            .rounds = 3};
}

const bench::registration rows[] = {
    bench::registration{sized("panel/vector of structs", show_container<std::vector<Vec3>>)},
    bench::registration{sized("panel/map", show_container<std::map<std::string, int>>)},
    bench::registration{sized("panel/linked list", show_container<std::list<Vec3>>)},
    bench::registration{sized("panel/drag beside a list", drag_beside_list)},
    bench::registration{sized("panel/1,000 selected", show_selection, 1000, 1)},
    bench::registration{sized("panel/in an instance", show_member)},
    bench::registration{sized("outliner/wide", show_tree<false>)},
    bench::registration{sized("outliner/deep", show_tree<true>)},
};

} // namespace
