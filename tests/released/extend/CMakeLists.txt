cmake_minimum_required(VERSION 3.22)
project(ExtendWeft LANGUAGES CXX)

set(WEFT_GIT_URL "" CACHE STRING "Build Weft from this repository, in place of using the installed package")
if(WEFT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Weft GIT_REPOSITORY ${WEFT_GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(Weft)
else()
  find_package(Weft REQUIRED)
endif()

add_executable(extend extend.cpp)
target_link_libraries(extend PRIVATE Weft::weft)
