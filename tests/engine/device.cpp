#include "support/assertion.hpp"
#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/saving.hpp"

#include <keel/engine/device.hpp>
#include <keel/stream.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

using keel::errc;
using keel::make;
using keel::ref;
using support::refused;
using support::succeeded;

/// `+a` for each restore, and `-a` for each release.
std::string steps;

std::string take_steps() {
    return std::exchange(steps, {});
}

class Texture : public keel::object<Texture, keel::device_resource> {
public:
    std::string name;
    keel::list_link in_atlas;
    bool fails = false;
    /// Each runs once.
    std::function<void()> in_restore;
    std::function<void()> in_release;

    friend constexpr auto describe(keel::tag<Texture>) {
        return keel::members(keel::member<&Texture::name>(), keel::member<&Texture::in_atlas>(),
                             keel::rest_transient);
    }

private:
    static void run_once(std::function<void()>& extra) {
        if (const std::function<void()> taken = std::exchange(extra, nullptr)) {
            taken();
        }
    }

    keel::result<void> on_restore() override {
        run_once(in_restore);
        if (fails) {
            return keel::error{errc::limit_exceeded, "out of video memory"};
        }
        steps += "+" + name;
        return {};
    }

    void on_release() override {
        run_once(in_release);
        steps += "-" + name;
    }
};

struct three_textures : support::no_leaks {
    three_textures() { steps.clear(); }

    static ref<Texture> texture(const char* name) {
        const ref<Texture> made = make<Texture>();
        made->name = name;
        return made;
    }

    ref<Texture> added(const char* name) {
        const ref<Texture> made = texture(name);
        support::require_success(gpu.add(*made));
        return made;
    }

    void lose() {
        gpu.lose();
        steps.clear();
    }

    keel::device gpu;
    ref<Texture> a = added("a");
    ref<Texture> b = added("b");
    ref<Texture> c = added("c");
    ref<Texture> d;
};

TEST_CASE_METHOD(three_textures, "a device releases in reverse and restores in order, once each") {
    gpu.lose();
    gpu.lose();
    CHECK(gpu.is_lost());
    CHECK(!a->is_restored());
    CHECK(succeeded(gpu.restore()));
    CHECK(succeeded(gpu.restore()));
    CHECK(succeeded(gpu.add(*a)));
    CHECK(take_steps() == "-c-b-a+a+b+c");
    CHECK(!gpu.is_lost());
    CHECK(a->is_restored());
}

TEST_CASE_METHOD(three_textures, "resources may be made and destroyed while the device is lost") {
    lose();
    b.reset();
    d = added("d");
    CHECK(take_steps().empty());
    CHECK(succeeded(gpu.restore()));
    CHECK(take_steps() == "+a+c+d");
}

TEST_CASE_METHOD(three_textures, "a failed restore names its resource, and goes on from there") {
    lose();
    keel::set_label(*b, "grass");
    b->fails = true;
    CHECK(refused(gpu.restore(), errc::limit_exceeded,
                  "cannot restore Texture \"grass\": out of video memory"));
    CHECK(gpu.is_lost());
    SECTION("at once") {
        b->fails = false;
        CHECK(succeeded(gpu.restore()));
        CHECK(take_steps() == "+a+b+c");
    }
    SECTION("after a second loss") {
        gpu.lose();
        b->fails = false;
        CHECK(succeeded(gpu.restore()));
        CHECK(take_steps() == "+a-a+a+b+c");
    }
}

TEST_CASE_METHOD(three_textures, "adding a resource that failed tries it again") {
    d = texture("d");
    d->fails = true;
    CHECK(!gpu.add(*d));
    CHECK(!gpu.add(*d));
    d->fails = false;
    d->in_restore = [&] { CHECK(succeeded(gpu.add(*d))); };
    CHECK(succeeded(gpu.add(*d)));
    CHECK(take_steps() == "+d");
}

TEST_CASE_METHOD(three_textures, "a resource is released when it leaves or is destroyed") {
    gpu.remove(*a);
    gpu.remove(*a);
    c.reset();
    {
        keel::device other;
        CHECK(succeeded(other.add(*b)));
    }
    CHECK(take_steps() == "-a-c-b+b-b");
    CHECK(gpu.size() == 0);
}

TEST_CASE_METHOD(three_textures, "steps may make and destroy resources, their own included") {
    c->in_release = [&] {
        c.reset();
        b.reset();
    };
    gpu.lose();
    a->in_restore = [&] {
        d = added("d");
        a.reset();
    };
    CHECK(succeeded(gpu.restore()));
    CHECK(take_steps() == "-b-c-a+d+a-a");
    CHECK(gpu.size() == 1);
}

TEST_CASE_METHOD(three_textures, "a loss during a restore leaves nothing restored") {
    lose();
    b->in_restore = [&] { gpu.lose(); };
    CHECK(refused(gpu.restore(), errc::cannot_create, "the device was lost again"));
    CHECK(take_steps() == "+a-a+b-b");
    CHECK(gpu.is_lost());
    CHECK(succeeded(gpu.restore()));
}

TEST_CASE_METHOD(three_textures, "a loss from a destructor during a restore fails it too") {
    lose();
    b->in_release = [losing = std::shared_ptr<void>{nullptr, [&](void*) { gpu.lose(); }}] {};
    b->in_restore = [&] { b.reset(); };
    CHECK(refused(gpu.restore(), errc::cannot_create, "the device was lost again"));
    CHECK(gpu.is_lost());
}

TEST_CASE_METHOD(three_textures, "a step cannot restore the device") {
    b->in_release = [&] { CHECK(refused(gpu.restore(), errc::cannot_create, "own step")); };
    gpu.lose();
    CHECK(take_steps() == "-c-b-a");
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(three_textures, "a restore that throws can be tried again") {
    lose();
    b->in_restore = [] { throw std::runtime_error{"no"}; };
    CHECK_THROWS(gpu.restore());
    CHECK(succeeded(gpu.restore()));
    CHECK(take_steps() == "+a+b+c");
}
#endif

TEST_CASE_METHOD(three_textures, "a loaded or copied resource is on no device and in no list") {
    const keel::catalog types{keel::registry<Texture>{}};
    const keel::byte_buffer unlinked = support::bytes_of(texture("a"), types);
    keel::intrusive_list<Texture, &Texture::in_atlas> atlas;
    atlas.push_back(*a);
    CHECK(support::bytes_of(a, types) == unlinked);
    for (const ref<Texture>& other : {support::reloaded(a, types), make<Texture>(*a)}) {
        CHECK(!other->is_restored());
        CHECK(!other->in_atlas.is_linked());
        CHECK(succeeded(gpu.add(*other)));
        CHECK(take_steps() == "+a");
    }
    CHECK(take_steps() == "-a-a");
}

class Context : public keel::object<Context> {
public:
    keel::device gpu;
};

struct BufferData {
    ref<Context> context;
};

class Buffer : public keel::object<Buffer, BufferData, keel::device_resource> {
    keel::result<void> on_restore() override { return {}; }
    void on_release() override { steps += "-buffer"; }
};

TEST_CASE_METHOD(three_textures, "a resource may be the last owner of its device") {
    ref<Buffer> buffer = make<Buffer>();
    buffer->context = make<Context>();
    CHECK(succeeded(buffer->context->gpu.add(*buffer)));
    CHECK(succeeded(buffer->context->gpu.add(*a)));
    buffer.reset();
    CHECK(take_steps() == "-a+a-buffer-a");
}

TEST_CASE_METHOD(three_textures, "a resource at the end of a long chain is released once") {
    ref<Texture> last;
    for (int count = 0; count < 20'000; ++count) {
        ref<Texture> next = added("x");
        next->in_release = [held = std::move(last)] {};
        last = std::move(next);
    }
    steps.clear();
    last.reset();
    CHECK((steps.size() == 40'000 && gpu.size() == 3));
}

TEST_CASE_METHOD(three_textures, "a resource on the stack gets no call once it is destroyed") {
    {
        Texture local;
        CHECK(succeeded(gpu.add(local)));
    }
    CHECK((take_steps() == "+" && gpu.size() == 3));
}

struct Mock : keel::device_resource {
    keel::result<void> on_restore() override { return keel::error{errc::io_failed, "no"}; }
    void on_release() override {}
};

TEST_CASE_METHOD(three_textures, "a resource need not be an object") {
    Mock mock;
    CHECK(refused(gpu.add(mock), errc::io_failed, "cannot restore a resource: no"));
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("a step that destroys its device asserts") {
    auto gpu = std::make_unique<keel::device>();
    const ref<Texture> grass = keel::make<Texture>();
    grass->in_restore = [&] { gpu.reset(); };
    CHECK(support::asserts("keel: a resource's own step destroyed its device",
                           [&] { static_cast<void>(gpu->add(*grass)); }));
}
#endif

} // namespace
