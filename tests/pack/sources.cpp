#include "support/packs.hpp"

#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#if !defined(_WIN32)
#include <sys/stat.h>
#endif

namespace {

namespace fs = std::filesystem;
using keel::errc;
using keel::folder;
using keel::normal_key;
using support::pack_folder;
using support::refused;
using support::succeeded;
using support::text_at;
using support::value_of;
using names = std::vector<std::string>;

/// Has every key that starts with "echo", and fails on "broken".
struct echo final : keel::asset_source {
    keel::result<keel::byte_buffer> read(std::string_view key) const override {
        if (!key.starts_with("echo")) {
            return keel::error{key == "broken" ? errc::io_failed : errc::file_not_found, "no echo"};
        }
        keel::byte_buffer bytes;
        bytes.append(key.data(), key.size());
        return bytes;
    }
};

TEST_CASE("a key has one spelling") {
    for (const char* const given : {"a/b", "a\\b", "a//b", "./a/b", "a/./b/", ".\\a\\/b",
                                    "a/c/../b", "c\\d\\..\\..\\a/b", "a/b/c/.."}) {
        CHECK(value_of(normal_key(given)) == "a/b");
    }
    for (const char* const given : {"A/b", ".hidden", "..a", "a..b", " a", "壁/😀", "null", "com",
                                    "com10", "a.nul", "console.png"}) {
        CHECK(value_of(normal_key(given)) == given);
    }
}

TEST_CASE("what could leave a folder, or could not be stored in one, is not a key") {
    using namespace std::string_view_literals;
    const auto refuse = [](std::string_view text, const std::vector<std::string_view>& keys) {
        for (const std::string_view key : keys) {
            CAPTURE(key);
            CHECK(refused(normal_key(key), errc::bad_path, text));
        }
    };
    refuse("leads out", {"..", "../a", "a/../../a/b", "a\\..\\..", "./.."});
    refuse("starts with a slash", {"/", "/a", "\\a", "\\\\server\\share"});
    refuse("empty", {"", ".", "./", "a/.."});
    refuse("Windows cannot store", {"C:/a", "a:stream", "<", ">", "\"", "|", "?", "*"});
    refuse("a dot or a space", {"a.", "a /b", "...", ".. "});
    refuse("device", {"nul.png", "a/CON", "Aux .txt", "prn/a", "com1", "LPT9.a.b", "COM²", "CONIN$",
                      "conout$"});
    refuse("control", {"a\0b"sv, "a\n", "\x7F", "\xC2\x85"});
    refuse("UTF-8", {"\xFF", "\x80", "a\xE3\x81", "\xC0\xAF", "\xE0\x80\xAF", "\xED\xA0\x80",
                     "\xF4\x90\x80\x80"});
}

TEST_CASE("a key has up to 4,096 bytes, and a name in it up to 255") {
    CHECK(succeeded(normal_key(std::string(255, 'a'))));
    CHECK(refused(normal_key(std::string(256, 'a')), errc::bad_path, "255 bytes"));
    std::string key = "aa";
    while (key.size() < 4096) {
        key += "/a";
    }
    CHECK(succeeded(normal_key(key)));
    CHECK(refused(normal_key(key + "a"), errc::bad_path, "4,096"));
}

TEST_CASE_METHOD(pack_folder, "a key means the same in a folder and in a pack") {
    const support::pack_contents entries{{"tex/wall.png", "w"}, {"tex.txt", ""}, {"b c/d", "d"}};
    for (const auto& [key, contents] : entries) {
        write(root / "art" / key, contents);
    }
    fs::create_directory(root / "art/empty");
    const keel::pack packed = build(entries);
    const folder loose = value_of(folder::open(root / "art/"));
    CHECK(value_of(loose.keys()) == names{"b c/d", "tex.txt", "tex/wall.png"});
    CHECK(value_of(loose.keys()) == value_of(packed.keys()));
    for (const char* const key :
         {"tex/wall.png", "tex\\wall.png", "./tex.txt", "b c//d", "tex/Wall.png", "TEX/wall.png",
          "tex", "empty", "tex.txt/a", "absent", "../game.kpak", "/etc", "", "tex/wall.png.",
          "absent/../tex.txt"}) {
        CAPTURE(key);
        const auto from_pack = packed.read(key);
        const auto from_folder = loose.read(key);
        REQUIRE(from_pack.has_value() == from_folder.has_value());
        CHECK((from_pack ? *from_pack == *from_folder
                         : from_pack.error().code() == from_folder.error().code()));
    }
}

TEST_CASE_METHOD(pack_folder, "only a folder opens as one") {
    write(root / "file", "");
    CHECK(refused(folder::open(root / "absent"), errc::file_not_found, "absent"));
    CHECK(refused(folder::open(root / "file"), errc::io_failed, "it is a file"));
}

#if !defined(_WIN32)
TEST_CASE_METHOD(pack_folder, "a link that ends inside a folder is followed, and listed") {
    write(root / "art/tex/real", "inside");
    fs::create_symlink("tex/real", root / "art/alias");
    fs::create_symlink("alias", root / "art/chain");
    fs::create_symlink(root / "art/tex/real", root / "art/absolute");
    fs::create_symlink("../art/alias", root / "art/out and back");
    fs::create_directory_symlink("tex", root / "art/skins");
    fs::create_directory_symlink("art", root / "way in");

    const folder art = value_of(folder::open(root / "way in"));
    const names all{"absolute", "alias", "chain", "out and back", "skins/real", "tex/real"};
    CHECK(value_of(art.keys()) == all);
    for (const std::string& key : all) {
        CHECK(text_at(art, key) == "inside");
    }
    if (!fs::exists(root / "art/Alias")) {
        fs::create_symlink("real", root / "art/tex/Real");
        CHECK(text_at(art, "tex/Real") == "inside");
    }
}

TEST_CASE_METHOD(pack_folder, "a link that dangles or loops is no file, and listing still ends") {
    write(root / "a/file", "inside");
    fs::create_directory(root / "b");
    fs::create_symlink("absent", root / "dangles");
    fs::create_symlink("loops", root / "loops");
    fs::create_directory_symlink("..", root / "a/up");
    fs::create_directory_symlink("../b", root / "a/to b");
    fs::create_directory_symlink("../a", root / "b/to a");

    const folder art = value_of(folder::open(root));
    CHECK(value_of(art.keys()) == names{"a/file", "b/to a/file"});
    CHECK(text_at(art, "a/up/a/file") == "inside");
    for (const char* const key : {"dangles", "loops", "loops/file", "a/up"}) {
        CHECK(refused(art.read(key), errc::file_not_found, "cannot open"));
    }
}

TEST_CASE_METHOD(pack_folder, "links that double the keys at each level end in an error") {
    for (int level = 0; level < 30; ++level) {
        const fs::path here = root / std::to_string(level);
        fs::create_directory(here);
        for (const char* const name : {"left", "right"}) {
            fs::create_directory_symlink("../" + std::to_string(level + 1), here / name);
        }
    }
    CHECK(refused(value_of(folder::open(root)).keys(), errc::limit_exceeded, "ways"));
}

TEST_CASE_METHOD(pack_folder, "no link leads out of a folder") {
    write(root / "art2/secret", "outside");
    fs::create_directory(root / "art");
    fs::create_symlink(root / "art2/secret", root / "art/file");
    fs::create_symlink("file", root / "art/chain");
    fs::create_directory_symlink("../art2", root / "art/folder");
    fs::create_directory_symlink(".", root / "art/self");

    const folder art = value_of(folder::open(root / "art"));
    for (const char* const key : {"file", "chain", "folder/secret", "self/file"}) {
        CHECK(refused(art.read(key), errc::bad_path, "link"));
    }
    CHECK(refused(art.read("self/../art2/secret"), errc::file_not_found, "cannot open"));
    CHECK(refused(art.keys(), errc::bad_path, "link"));
    CHECK(value_of(art.keys_if([](std::string_view key) { return key == "self"; })).empty());
}

TEST_CASE_METHOD(pack_folder, "a file that no key could read is an error in a listing") {
    const folder art = value_of(folder::open(root));
    write(root / "a\\b", "");
    CHECK(refused(art.keys(), errc::bad_path, "a\\b"));
    fs::remove(root / "a\\b");

    REQUIRE(::mkfifo((root / "pipe").c_str(), 0600) == 0);
    CHECK(refused(art.keys(), errc::bad_path, "no ordinary file"));
    CHECK(refused(art.read("pipe"), errc::io_failed, "cannot open"));
    CHECK(refused(keel::pack::open(root / "pipe"), errc::io_failed, "cannot open"));
}
#endif

TEST_CASE_METHOD(pack_folder, "the last source to be mounted overrides those before it") {
    write(root / "patch/a", "patched");
    write(root / "patch/new", "added");
    keel::mounts all;
    CHECK(refused(all.read("a"), errc::file_not_found, "none is mounted"));
    all.mount(build({{"a", "base"}, {"b", "kept"}, {"echo", "hidden"}}));
    const auto patch = all.mount(value_of(folder::open(root / "patch")));
    const auto own = all.mount(std::make_shared<echo>());

    CHECK(text_at(all, "a") == "patched");
    CHECK(text_at(all, "b") == "kept");
    CHECK(text_at(all, "echo") == "echo");
    CHECK(text_at(all, "echo\\a") == "echo/a");
    CHECK(refused(all.read("echo/../../a"), errc::bad_path, "leads out"));
    CHECK(value_of(all.keys()) == names{"a", "b", "echo", "new"});

    all.unmount(patch);
    all.unmount(own);
    CHECK(text_at(all, "a") == "base");
    CHECK(text_at(all, "echo") == "hidden");
    all.clear();
    CHECK(value_of(all.keys()).empty());
}

TEST_CASE("a source that is sure to lack a key is not read") {
    struct picky final : keel::asset_source {
        keel::result<keel::byte_buffer> read(std::string_view) const override {
            return keel::error{errc::io_failed, "it was read"};
        }
        bool may_have(std::string_view key) const override { return key == "echo/mine"; }
    };
    keel::mounts all;
    all.mount(echo{});
    all.mount(picky{});
    CHECK(text_at(all, "echo/other") == "echo/other");
    CHECK(refused(all.read("echo\\mine"), errc::io_failed, "it was read"));
}

TEST_CASE_METHOD(pack_folder, "every source refuses a file that is larger than a read allows") {
    write(root / "loose/in folder", "12345");
    keel::mounts all;
    all.mount(build({{"in pack", "12345"}}));
    all.mount(value_of(folder::open(root / "loose")));
    all.mount(echo{});
    for (const char* const key : {"in folder", "in pack", "echo5"}) {
        CHECK(succeeded(all.read_with(key, {.size_limit = 5})));
        CHECK(refused(all.read_with(key, {.size_limit = 4}), errc::limit_exceeded, "5 bytes"));
    }
}

TEST_CASE_METHOD(pack_folder, "a source that fails hides those below it") {
    keel::mounts all;
    all.mount(build({{"broken", "out of date"}}));
    all.mount(echo{});
    CHECK(refused(all.read("broken"), errc::io_failed, "no echo"));
}

TEST_CASE_METHOD(pack_folder, "a semicolon in a missing key is not taken for advice") {
    keel::mounts all;
    all.mount(build({}));
    CHECK(all.read("a; b").error().message() == R"(no source has "a; b")");
}

} // namespace
