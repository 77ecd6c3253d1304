#include "portable/golden.hpp"

#include <keel/format/crc32c.hpp>
#include <keel/pack/index.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using namespace portable;
namespace fs = std::filesystem;
using keel::errc;

std::span<const std::byte> bytes_of(std::string_view text) {
    return std::as_bytes(std::span{text});
}

void write(const fs::path& path, std::span<const std::byte> bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream{path, std::ios::binary} << text_of(bytes);
}

struct Texture {
    std::string pixels;
};

struct Level {
    keel::asset<Texture> sky;
    keel::asset<Texture> none;
    std::vector<keel::asset<Texture>> walls;
};

Level level() {
    using texture = keel::asset<Texture>;
    return {texture{"空.png"}, {}, {texture{"tex/wall"}, texture{"tex/lost"}, texture{"tex/wall"}}};
}

PORTABLE_TEST("a pack has the same bytes everywhere, and is read in every way") {
    // In the order of their bytes, the Japanese key is last whether or not char has a sign.
    const std::vector<std::pair<std::string, std::string>> entries{
        {"空.png", "\n\r\n\x1A"}, {"tex/wall", std::string(1000, 'w')}, {"empty", ""}, {"Z", "z"}};
    const fs::path folder = scratch_folder(u8"パック の 中");
    const fs::path path = folder / u8"第一 章.kpak";
    for (int round = 0; round < 2; ++round) { // the second replaces the first
        keel::pack_builder out = value_of(keel::pack_builder::create(path));
        for (const auto& [key, contents] : entries) {
            require_success(out.add(key, bytes_of(contents)));
        }
        require_success(out.finish());
    }
    const keel::folder files = value_of(keel::folder::open(folder));
    write(path, reproduced_bytes("pack.kpak", value_of(files.read("第一 章.kpak"))));

    const keel::pack game = value_of(keel::pack::open(path));
    expect(value_of(game.keys()) == std::vector<std::string>{"Z", "empty", "tex/wall", "空.png"});
    for (const auto& [key, contents] : entries) {
        expect(text_of(value_of(game.read(key))) == contents);
        expect(text_of(value_of(game.view(key))) == contents);
    }
    std::size_t next = 0;
    require_success(game.read_batch({3, 1, 2, 0}, [&](std::size_t number, auto contents) {
        expect(number == next++ && text_of(contents) == entries[number].second);
    }));
    expect(next == entries.size());
    require_success(game.validate());
    expect(fails_with(errc::file_not_found, keel::pack::open(folder / u8"第二 章.kpak")));
    expect(fails_with(errc::io_failed, keel::pack::open(folder)));
}

PORTABLE_TEST("a pack is read beyond 4 GiB") {
    constexpr std::uint64_t offset = (std::uint64_t{1} << 32U) + 16;
    const fs::path path = scratch_folder_on_disk("sparse") / "large.kpak";
    const keel::pack_entry last{"last", 3, offset, 3, 0, keel::detail::crc32c(bytes_of("end"))};
    const std::vector<keel::pack_entry> entries{{"hole", offset - 12, 12, offset - 12}, last};
    {
        // What is passed over is a hole, which takes no room.
        std::ofstream file{path, std::ios::binary};
        file << keel::detail::pack_signature << std::string_view{"\1\0\0\0", 4};
        file.seekp(static_cast<std::streamoff>(offset));
        file << "end" << text_of(keel::detail::write_pack_index(entries));
    }
    {
        const keel::pack large = value_of(keel::pack::open(path));
        const keel::pack mapped = value_of(keel::pack::open(path, {.mapped = true}));
        expect(text_of(value_of(mapped.read("last"))) == "end");
        expect(text_of(value_of(large.read("last"))) == "end");
        require_success(large.read_batch(
            {1}, [](std::size_t, auto contents) { expect(text_of(contents) == "end"); }));
        expect(text_of(value_of(large.view("last"))) == "end");
        if (sizeof(void*) == 4) {
            expect(fails_with(errc::limit_exceeded, large.view("hole")));
            expect(fails_with(errc::limit_exceeded, large.read("hole")));
        }
    }
    fs::remove(path);
}

PORTABLE_TEST("a folder's keys are those of a pack, whatever its file system makes of case") {
    const fs::path root = scratch_folder(u8"素材 フォルダ");
    write(root / "tex" / u8"壁 1.png", bytes_of("\r\n\x1A"));
    write(root / "tex" / "wall", {});
    const keel::folder art = value_of(keel::folder::open(root));
    expect(value_of(art.keys()) == std::vector<std::string>{"tex/wall", "tex/壁 1.png"});
    expect(text_of(value_of(art.read("tex\\壁 1.png"))) == "\r\n\x1A");
    expect(value_of(art.read("tex/wall")).empty());
    for (const char* const key : {"tex/Wall", "TEX/wall", "tex", "tex/wall/a", "no/wall"}) {
        expect(fails_with(errc::file_not_found, art.read(key)));
    }
    expect(value_of(art.read("models/../tex/wall")).empty());
    expect(fails_with(errc::bad_path, art.read("tex/../../tex/wall")));
    expect(fails_with(errc::file_not_found, keel::folder::open(root / "absent")));
}

PORTABLE_TEST("assets are saved as their keys") {
    const Level loaded = reproduced("assets.keel", level());
    expect(loaded.sky.key() == "空.png" && loaded.none.key().empty());
    expect(loaded.walls == level().walls);
    const auto file = golden_bytes("assets.keel", {});
    expect(value_of(keel::dependencies(file)) ==
           std::vector<std::string>{"tex/lost", "tex/wall", "空.png"});
}

PORTABLE_TEST("a cache loads a level from a folder over a pack") {
    const fs::path root = scratch_folder(u8"ゲーム の 素材");
    write(root / u8"基本.kpak", golden_bytes("pack.kpak", {}));
    write(root / u8"修正 1" / u8"第一 章.keel", golden_bytes("assets.keel", {}));
    write(root / u8"修正 1" / u8"空.png", bytes_of("patched"));

    const keel::catalog types;
    keel::asset_cache assets{types};
    assets.mount(value_of(keel::pack::open(root / u8"基本.kpak")));
    assets.mount(value_of(keel::folder::open(root / u8"修正 1")));
    assets.add_loader<Texture>(
        [](std::span<const std::byte> bytes) { return Texture{text_of(bytes)}; });

    const keel::asset<Level> first = assets.request<Level>("第一 章.keel");
    assets.wait();
    if (!first) {
        stop(first.error().message());
    }
    expect(first->sky->pixels == "patched" && first->walls[0]->pixels.size() == 1000);
    expect(first->walls[0].get() == first->walls[2].get() && first->walls[1].failed());
}

PORTABLE_TEST("redirects lead to the files that were renamed") {
    keel::memory_folder renames;
    require_success(renames.write("keel-redirects.txt", golden_bytes("keel-redirects.txt", {})));
    keel::mounts files;
    files.mount(value_of(keel::pack::from_bytes(golden_bytes("pack.kpak", {}))));
    files.mount(std::move(renames));
    expect(text_of(value_of(files.read("sky.png"))) == "\n\r\n\x1A");
    expect(text_of(value_of(files.read("old/sky.png"))) == "\n\r\n\x1A");
    expect(text_of(value_of(files.read("brick wall"))) == std::string(1000, 'w'));
}

#if defined(HAS_JSON_AND_ZSTD)
PORTABLE_TEST("a compressed entry of two frames is read") {
    const std::string contents = std::string(std::size_t{4} << 20U, 'a') + "the rest";
    const fs::path path = scratch_folder("zstd") / "zstd.kpak";
    auto out = value_of(keel::pack_builder::create(path, {.compression = keel::zstd(1)}));
    require_success(out.add("long", bytes_of(contents)));
    require_success(out.finish());

    // Another version of zstd may write other bytes.
    const keel::folder files = value_of(keel::folder::open(path.parent_path()));
    const keel::pack stored = value_of(
        keel::pack::from_bytes(golden_bytes("zstd.kpak", value_of(files.read("zstd.kpak"))),
                               {.compression = keel::zstd()}));
    expect(stored.entries()[0].stored_size < 1000);
    expect(text_of(value_of(stored.read("long"))) == contents);
}
#endif

} // namespace
