#include "import.hpp"
#include "figures.hpp"
#include "scene.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace gltf;
using Numbers = std::vector<float>;

keel::result<Document> import_text(const std::string& text) {
    std::ofstream{SCRATCH_FILE, std::ios::binary} << text;
    return import_document(SCRATCH_FILE);
}

Document saved_and_loaded(const keel::result<Document>& imported) {
    return *keel::from_bytes<Document>(types(), *keel::to_bytes(types(), *imported));
}

Document lamp() {
    return saved_and_loaded(import_document(SAMPLE_FILE));
}

/// The sample, with the first `old_text` replaced.
std::string lamp_with(std::string_view old_text, std::string_view new_text) {
    std::ostringstream text;
    text << std::ifstream{SAMPLE_FILE}.rdbuf();
    return text.str().replace(text.str().find(old_text), old_text.size(), new_text);
}

Numbers numbers_of(const Elements& elements) {
    return {elements.numbers.begin(), elements.numbers.end()};
}

void check_refused(const std::string& text, std::string_view cause) {
    const keel::result<Document> imported = import_text(text);
    const std::string message = imported ? "no error" : imported.error().message();
    CAPTURE(cause, message);
    CHECK(message.starts_with(SCRATCH_FILE));
    CHECK(message.find(cause) != std::string::npos);
    CHECK(keel::live_objects() == 0);
}

} // namespace

TEST_CASE("accessors of every layout load as tight arrays") {
    const Document document = lamp();
    const Primitive& shade = document.meshes[0]->primitives[0];
    CHECK(numbers_of(shade.attributes.at("POSITION")) == Numbers{0, 0, 0, 1, 0, 0, 0, 1, 0});
    CHECK(numbers_of(shade.attributes.at("COLOR_0")) ==
          Numbers{1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0.2F});
    CHECK(numbers_of(shade.morph_targets[0].at("POSITION")) == Numbers{0, 0, 0, 7, 8, 9, 0, 0, 0});
    CHECK(numbers_of(document.animations[0]->channels[0].values) == Numbers{-1, 1, 0, -1, 0, 1});
    CHECK(numbers_of(document.meshes[1]->primitives[0].attributes.at("_TWIST")) ==
          Numbers{1, 2, 3, 4, 5, 6, 7, 8, -9});
    CHECK(std::vector(shade.indices.begin(), shade.indices.end()) == std::vector{2U, 1U, 0U});

    const auto& zeros = document.meshes[0]->primitives[1].indices;
    CHECK(std::vector(zeros.begin(), zeros.end()) == std::vector{0U, 0U});
}

TEST_CASE("what the file shares is shared after a load") {
    const Document document = lamp();
    const Primitive& shade = document.meshes[0]->primitives[0];
    const Primitive& unused = document.meshes[2]->primitives[0];
    CHECK(shade.attributes.at("POSITION").numbers.use_count() == 3);
    CHECK(shade.indices.data() == unused.indices.data());
    CHECK(shade.material.get() == unused.material.get());
    CHECK(shade.material->images.at("normal").get() == document.images[0].get());
    CHECK(document.nodes[0]->mesh.get() == document.nodes[1]->mesh.get());
    CHECK(document.nodes[1]->skin->joints[0].lock().get() == document.nodes[0].get());
    CHECK(document.nodes[2]->parent.lock().get() == document.nodes[1].get());
    CHECK(document.default_scene->roots[0].get() == document.nodes[0].get());
}

TEST_CASE("nodes, lights and cameras keep their kinds and values") {
    const Document document = lamp();
    CHECK(std::get<Pose>(document.nodes[0]->transform).translation == Vec3{1, 2, 3});
    CHECK(std::get<Matrix>(document.nodes[3]->transform)[5] == 2);
    CHECK(document.materials[0]->alpha_mode == AlphaMode::mask);
    CHECK(keel::is<DirectionalLight>(document.lights[1]));

    const keel::ref<SpotLight> bulb = keel::cast<SpotLight>(document.nodes[2]->light);
    REQUIRE(bulb);
    CHECK(bulb->range == 4.0F);
    CHECK(bulb->outer_angle == 0.5F);

    const auto camera = keel::cast<PerspectiveCamera>(document.nodes[3]->camera);
    REQUIRE(camera);
    CHECK(camera->near_plane == 0.25F);
    CHECK(!camera->far_plane);
}

TEST_CASE("a channel without a target node is kept") {
    const Document document = lamp();
    const std::vector<Channel>& channels = document.animations[0]->channels;
    REQUIRE(channels.size() == 2);
    CHECK(channels[0].target.lock().get() == document.nodes[1].get());
    CHECK(channels[1].target.expired());
    CHECK(channels[1].property == "/extensions/KHR_lights_punctual/lights/0/intensity");
    CHECK(channels[1].interpolation == Interpolation::step);
    CHECK(numbers_of(channels[1].times) == Numbers{0, 2});
}

TEST_CASE("a file with nothing in it but a byte order mark and a version has no figures") {
    const Document empty = saved_and_loaded(import_text("\xEF\xBB\xBF"
                                                        R"({"asset": {"version": "2.0"}})"));
    CHECK(table_of_figures("a.glb", empty)
              .ends_with("\na.glb\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\n"));
}

TEST_CASE("a .glb takes its buffer from its binary chunk, and must have all of it") {
    const auto word = [](std::size_t value) {
        return std::string{static_cast<char>(value), static_cast<char>(value >> 8U), 0, 0};
    };
    std::string json = R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 4}],
        "bufferViews": [{"buffer": 0, "byteLength": 4}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "type": "VEC2", "count": 2}],
        "meshes": [{"primitives": [{"attributes": {"_CELL": 0}}]}]})";
    json.resize(400, ' ');
    const std::string chunks =
        word(json.size()) + "JSON" + json + word(4) + "BIN" + '\0' + "\1\2\3\4";
    const std::string glb = "glTF" + word(2) + word(12 + chunks.size()) + chunks;

    check_refused(glb.substr(0, glb.size() - 1), "cut short");
    const Document document = saved_and_loaded(import_text(glb));
    CHECK(numbers_of(document.meshes[0]->primitives[0].attributes.at("_CELL")) ==
          Numbers{1, 2, 3, 4});
}

TEST_CASE("a hierarchy deeper than the stack is imported, saved, loaded and freed") {
    std::ostringstream text;
    text << R"({"asset": {"version": "2.0"}, "nodes": [{})";
    for (int child = 0; child < 49'999; ++child) {
        text << R"(, {"children": [)" << child << "]}";
    }
    const std::string table =
        table_of_figures("deep.gltf", saved_and_loaded(import_text(text.str() + "]}")));
    CHECK(table.find("deep.gltf\t50000\t0\t0\t0\t0\t50000\t") != std::string::npos);
    CHECK(keel::live_objects() == 0);
}

TEST_CASE("a file that is not glTF 2 is refused with the cause") {
    check_refused("", "not valid glTF");
    check_refused("[1, 2]", "no \"asset\"");
    check_refused("{\n\"asset\": nothing}", "line 2");
    check_refused(lamp_with("2.0", "1.0"), "asset.version");
    check_refused("glTF and then too little", "cut short");
    check_refused(lamp_with("data:application", "gone.bin#"), "File not found");
    check_refused(
        lamp_with(R"("scene": 1)", R"("extensionsRequired": ["EXT_meshopt_compression"])"),
        "without mesh compression");
}

TEST_CASE("an index that is out of range, or no index at all, is refused with its place") {
    check_refused(lamp_with(R"("mesh": 1)", R"("mesh": 3)"), "nodes[3]: mesh 3 is out of range");
    check_refused(lamp_with(R"("mesh": 1)", R"("mesh": -1)"), "nodes/*/mesh must be a whole");
    check_refused(lamp_with(R"("mesh": 1)", R"("mesh": "1")"), "nodes/*/mesh must be a whole");
    check_refused(lamp_with(R"("scene": 1)", R"("scene": 2)"), "scene 2 is out of range");
    check_refused(lamp_with(R"("skin": 0)", R"("skin": 1)"), "nodes[1]: skin 1");
    check_refused(lamp_with(R"("light": 0)", R"("light": 2)"), "nodes[2]: light 2");
    check_refused(lamp_with("[0, 1, 2]", "[0, 1, 4]"), "skins[0]: joint 4");
    check_refused(lamp_with(R"("node": 1)", R"("node": 4)"), "animations[0]: node 4");
    check_refused(lamp_with(R"("indices": 2)", R"("indices": 8)"), "meshes[0]: accessor 8");
    check_refused(lamp_with(R"("count": 3)", R"("count": 2)"), "meshes[0]: vertex 2");
    check_refused(lamp_with(R"("byteOffset": 16)", R"("byteOffset": 46)"), "sparse index 3");
}

TEST_CASE("data that overruns its buffer is refused") {
    check_refused(lamp_with(R"("count": 3)", R"("count": 4)"), "do not fit in buffer view 0");
    check_refused(lamp_with(R"("byteLength": 56)", R"("byteLength": 60)"), "past the end");
    check_refused(lamp_with(R"("count": 2})"
                            "\n  ]",
                            R"("count": 1099511627776}])"),
                  "too many");
}

TEST_CASE("nodes that do not form trees are refused, and none is leaked") {
    check_refused(lamp_with(R"("children": [2])", R"("children": [0])"), "cycle");
    check_refused(lamp_with(R"("camera": 0)", R"("children": [3])"), "nodes[3]: its ancestors");
    check_refused(lamp_with(R"("camera": 0)", R"("children": [1])"), "already has a parent");
}
