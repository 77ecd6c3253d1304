// A small game with its editor: see docs/sandbox.md. This file is only the window.
//
//     keel_sandbox FOLDER [SAVE_FILE]

#include "editor.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <thread>

namespace {

void set_style(float scale) {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowBorderSize = 0;
    style.FramePadding = {7, 4};
    style.ChildRounding = style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
    style.Colors[ImGuiCol_WindowBg] = ImColor{20, 22, 31};
    style.Colors[ImGuiCol_Border] = style.Colors[ImGuiCol_FrameBg] = ImColor{41, 47, 64};
    style.Colors[ImGuiCol_Button] = style.Colors[ImGuiCol_Header] = ImColor{46, 66, 102};
    style.Colors[ImGuiCol_PopupBg] = style.Colors[ImGuiCol_TableHeaderBg] = ImColor{30, 34, 48};
    style.Colors[ImGuiCol_ModalWindowDimBg] = ImColor{0, 0, 0, 150};
    style.ScaleAllSizes(scale);
    style.FontSizeBase = 15;
    style.FontScaleDpi = scale;
    ImGui::GetIO().Fonts->AddFontDefaultVector();
}

void run(GLFWwindow* window, Workspace& work) {
    using namespace std::chrono_literals;
    using clock = std::chrono::steady_clock;

    Editor editor{work};
    clock::time_point next_look = clock::now();
    while (!editor.has_quit()) {
        const clock::time_point start = clock::now();
        glfwPollEvents();
        if (glfwWindowShouldClose(window) != 0) {
            glfwSetWindowShouldClose(window, GLFW_FALSE);
            editor.ask_to_quit();
        }
        if (start >= next_look) {
            work.follow_files();
            next_look = start + 250ms;
        }
        glfwSetWindowTitle(window, work.is_saved() ? "keel sandbox" : "keel sandbox *");

        ImGui_ImplOpenGL3_NewFrame();
        ImGui_ImplGlfw_NewFrame();
        ImGui::NewFrame();
        editor.draw();
        ImGui::Render();
        ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
        glfwSwapBuffers(window);
        std::this_thread::sleep_until(start + (work.game ? 16ms : 33ms));
    }
}

} // namespace

int main(int count, char** arguments) {
    if (count != 2 && count != 3) {
        std::cerr << "usage: keel_sandbox FOLDER [SAVE_FILE]\n"
                     "The folder is examples/sandbox/data, or a copy of it\n";
        return 2;
    }
    const auto beside_program = std::filesystem::path{arguments[0]}.replace_filename("save.json");
    Workspace work{arguments[1], count == 3 ? arguments[2] : beside_program};
    if (const keel::result<void> opened = work.open(); !opened) {
        std::cerr << opened.error().message() << '\n';
        return 1;
    }

    glfwSetErrorCallback([](int, const char* text) { std::cerr << text << '\n'; });
    if (glfwInit() == 0) {
        return 1;
    }
    // The oldest OpenGL that every desktop system offers to ImGui's backend.
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    GLFWwindow* const window = glfwCreateWindow(1280, 720, "keel sandbox", nullptr, nullptr);
    if (window == nullptr) {
        return 1;
    }
    glfwMakeContextCurrent(window);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL3_Init("#version 150");
    set_style(ImGui_ImplGlfw_GetContentScaleForWindow(window));

    run(window, work);

    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
}
