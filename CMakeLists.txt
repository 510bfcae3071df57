cmake_minimum_required(VERSION 3.22)
project(Weft VERSION 0.2.0 LANGUAGES CXX)

option(WEFT_TESTS "Offer the tests and benchmarks as targets" OFF)
option(WEFT_WARNINGS_AS_ERRORS "Fail the build on a warning in src/" OFF)
option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

option(WEFT_QUICK_OUTER "Leave unoptimised the code that only reads, writes and calls the rest" OFF)
option(WEFT_STATIC "Link the command statically, and leave out the modules" OFF)
option(WEFT_FUZZ "Build the libFuzzer targets; needs clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Fused multiply-adds would round differently on machines that have them, and change the routes.
add_compile_options(-ffp-contract=off)

if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # These guard every use of a pointer, which doubles the time to compile. ASan catches the accesses that follow.
  add_compile_options(-fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # ASan intercepts dlopen, which then ignores the caller's RUNPATH but not an RPATH.
  add_link_options(-fsanitize=address,undefined -Wl,--disable-new-dtags)
endif()

# Every source file of a folder belongs to it, so a new engine or test needs no line here.
# In a unity build each argument is one unit. Every unit pays for the libraries' headers again, so `a+b` joins folders.
function(sources_in result)
  set(all "")
  foreach(folder IN LISTS ARGN)
    string(REPLACE "+" "/*.cpp;" patterns "${folder}/*.cpp")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(files)
      set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
    endif()
    list(APPEND all ${files})
  endforeach()
  set(${result} ${all} PARENT_SCOPE)
endfunction()

# Plain lib is on the loader's path under both /usr and /usr/local.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed, under the prefix")
include(GNUInstallDirs)
add_subdirectory(src)
if(PROJECT_IS_TOP_LEVEL)
  include(packaging/install.cmake)
endif()

if(WEFT_TESTS OR WEFT_FUZZ)
  include_directories(src)
  add_subdirectory(fuzz)
endif()

if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  # Built here only so that the linters see it; scripts/test-package builds it as a user would.
  add_executable(weft_example EXCLUDE_FROM_ALL examples/extend/extend.cpp)
  target_link_libraries(weft_example PRIVATE weft)
endif()

foreach(target weft weft_outer weft_command weft_opensm weft_rig weft_tests)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  endif()
endforeach()
