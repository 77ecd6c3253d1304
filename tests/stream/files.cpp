#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/scene.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <csignal>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#endif

namespace {

namespace fs = std::filesystem;
using keel::errc;
using support::refused;
using support::succeeded;

/// An empty folder that lasts for one test.
class scratch_folder : public support::no_leaks {
public:
    scratch_folder() {
        fs::remove_all(folder);
        fs::create_directory(folder);
    }

    ~scratch_folder() { fs::remove_all(folder); }

protected:
    static keel::result<void> save(const std::string& text, const fs::path& path) {
        return keel::save({}, text, path);
    }

    static keel::result<std::string> load(const fs::path& path) {
        return keel::load<std::string>({}, path);
    }

    [[nodiscard]] std::ptrdiff_t entries() const {
        return std::distance(fs::directory_iterator{folder}, fs::directory_iterator{});
    }

    const fs::path folder =
        fs::temp_directory_path() / ("keel-test-" + std::to_string(keel::detail::os::process_id()));
    const fs::path file = folder / "level.keel";
};

TEST_CASE_METHOD(scratch_folder, "a graph goes to a file and comes back") {
    using level = keel::ref<scene::Node>;
    const level root = keel::make<scene::Node>();
    root->add<scene::Door>("door");
    REQUIRE(succeeded(keel::save(scene::types(), root, file)));
    CHECK(support::value_of(keel::load<level>(scene::types(), file))->children.at(0)->name ==
          "door");

    std::ifstream stream{file, std::ios::binary};
    CHECK(std::string(std::istreambuf_iterator<char>{stream}, {}) ==
          support::text_of(support::bytes_of(root, scene::types())));
}

TEST_CASE_METHOD(scratch_folder, "a save replaces the file, and leaves nothing beside it") {
    CHECK(succeeded(save(std::string(100'000, 'x'), file)));
    CHECK(succeeded(save("short", file)));
    CHECK(*load(file) == "short");
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a bare file name is in the working folder") {
    const fs::path before = fs::current_path();
    fs::current_path(folder);
    CHECK(succeeded(save("here", "level.keel")));
    fs::current_path(before);
    CHECK(*load(file) == "here");
}

TEST_CASE_METHOD(scratch_folder, "a path may have spaces and Japanese, which errors keep") {
    const fs::path inner = folder / u8"レベル データ";
    fs::create_directory(inner);
    CHECK(succeeded(save("text", inner / u8"扉 1.keel")));
    CHECK(*load(inner / u8"扉 1.keel") == "text");
    CHECK(refused(load(inner / u8"扉 2.keel"), errc::file_not_found, "扉 2.keel: cannot open"));
}

TEST_CASE_METHOD(scratch_folder, "an error names the file and the cause") {
    CHECK(refused(load(file), errc::file_not_found, "level.keel: cannot open the file: "));
    CHECK(refused(save("", file / "a.keel"), errc::file_not_found, "a.keel: cannot write"));
    CHECK(refused(load(folder), errc::io_failed, "cannot open the file"));
    CHECK(refused(save("", folder), errc::io_failed, "this is a folder"));

    std::ofstream{file}.flush();
    CHECK(refused(load(file), errc::foreign_file, "level.keel: this is not a keel file"));
    std::ofstream{file} << std::string(100, '#');
    CHECK(refused(load(file), errc::foreign_file, "level.keel: this is not a keel file"));

    REQUIRE(succeeded(save("text", file)));
    fs::resize_file(file, 40);
    CHECK(refused(load(file), errc::damaged, "level.keel: offset 40: the file is damaged"));
    CHECK(load(file).error().file() == file.string());
}

TEST_CASE_METHOD(scratch_folder, "a graph that cannot be saved leaves the old file") {
    REQUIRE(succeeded(save("old", file)));
    CHECK(refused(keel::save({}, keel::make<scene::Node>(), file), errc::unregistered_class,
                  "level.keel: the class scene::Node"));
    CHECK(*load(file) == "old");
    CHECK(entries() == 1);
}

#if __has_include(<sys/resource.h>)
/// While it lives, this process's writes fail past a size, as they do on a full disk.
class full_disk {
public:
    explicit full_disk(std::size_t size) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{size, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }

    ~full_disk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
    rlimit before_{};
};

TEST_CASE_METHOD(scratch_folder, "wherever the disk fills, the save fails and the old file stays") {
    REQUIRE(succeeded(save("old", file)));
    const std::string text(5000, 'x'); // more than stdio holds back
    const std::size_t size = support::bytes_of(text).size();
    for (std::size_t room = 0; room < size; ++room) {
        const keel::result<void> saved = (full_disk{room}, save(text, file));
        CAPTURE(room);
        REQUIRE(refused(saved, errc::io_failed, "level.keel: cannot write the file"));
        REQUIRE(*load(file) == "old");
    }
    CHECK(entries() == 1);
}
#endif

#if !defined(_WIN32)
TEST_CASE_METHOD(scratch_folder, "a save goes through a symbolic link, and keeps the link") {
    const fs::path link = folder / "latest.keel";
    fs::create_symlink("level.keel", link);
    CHECK(succeeded(save("first", link)));
    CHECK(succeeded(save("second", link)));
    CHECK(fs::is_symlink(link));
    CHECK(*load(file) == "second");
    CHECK(entries() == 2);
}

TEST_CASE_METHOD(scratch_folder, "a link to itself is an error") {
    fs::create_symlink("level.keel", file);
    CHECK(refused(save("text", file), errc::io_failed, "cannot write the file"));
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a read-only file is not replaced") {
    REQUIRE(succeeded(save("old", file)));
    fs::permissions(file, fs::perms::owner_read);
    CHECK(support::refused(save("new", file), keel::errc::io_failed, "read-only"));
}

TEST_CASE_METHOD(scratch_folder, "a replaced file keeps its permissions") {
    const fs::perms wanted = fs::perms::owner_all | fs::perms::group_write;
    REQUIRE(succeeded(save("old", file)));
    fs::permissions(file, wanted);
    REQUIRE(succeeded(save("new", file)));
    CHECK(fs::status(file).permissions() == wanted);
}
#endif

} // namespace
