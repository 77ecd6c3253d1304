#include "figures.hpp"
#include "import.hpp"
#include "scene.hpp"

#include <keel/keel.hpp>

#include <cstdio>
#include <filesystem>
#include <system_error>

namespace {

namespace fs = std::filesystem;

keel::result<void> convert(const fs::path& scene, const fs::path& out) {
    return gltf::import_document(scene).and_then([&](const gltf::Document& document) {
        std::printf("imported %zu objects\n", keel::live_objects());
        return keel::save(gltf::types(), document, out);
    });
}

int fail(const char* message) {
    std::fprintf(stderr, "keel_gltf: %s\n", message);
    return 1;
}

} // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::fputs("usage: keel_gltf SCENE OUT.keel\n"
                   "Imports a .gltf or .glb file, saves it, loads it and prints its figures.\n",
                   stderr);
        return 2;
    }
    const fs::path scene = arguments[1];
    const fs::path out = arguments[2];
    if (std::error_code absent; fs::equivalent(scene, out, absent)) {
        return fail("saving would overwrite the scene; give OUT.keel another name");
    }

    if (const keel::result<void> saved = convert(scene, out); !saved) {
        return fail(saved.error().message().c_str());
    }

    // The document has gone out of scope. A ring of refs would show here.
    if (keel::live_objects() != 0) {
        return fail("some objects outlived their document");
    }

    const keel::result<gltf::Document> loaded = keel::load<gltf::Document>(gltf::types(), out);
    if (!loaded) {
        return fail(loaded.error().message().c_str());
    }
    std::printf("loaded %zu objects\n", keel::live_objects());
    std::fputs(gltf::table_of_figures(scene, *loaded).c_str(), stdout);
    return 0;
}
