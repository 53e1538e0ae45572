import pytest

from autoresearch.repo.symbols.outline import outline_of

# Each route is "method | path | handler | guard | inputs".
CASES = {
    "flask.py": (
        '@app.route("/users/<int:id>", methods=["GET", "POST"])\n@login_required\n'
        "def user(id): return request.form\n"
        '@bp.route("/auth")\ndef sign_in(): pass',
        [
            "GET, POST | /users/<int:id> | user | login_required | param:id request.form",
            "GET | /auth | sign_in |  | ",
        ],
    ),
    "fastapi.py": (
        '@router.delete("/items/{id}")\nasync def drop(id, user=Depends(get_current_user)): pass',
        ["DELETE | /items/{id} | drop | get_current_user | param:id"],
    ),
    "django.py": (
        'urlpatterns = [path("a/<int:pk>/", views.authors, name="a"), path("b/", login_required(b))]',
        [
            "ANY | a/<int:pk>/ | views.authors |  | param:pk",
            "ANY | b/ | login_required(b) | login_required | ",
        ],
    ),
    "express.js": (
        'router.get("/users/:id", requireAuth, users.show);\n'
        'app.post("/in", (req, res) => res.send(req.body));',
        ["GET | /users/:id | users.show | requireAuth | param:id", "POST | /in |  |  | req.body"],
    ),
    "nest.ts": (
        '@Controller("cats")\nclass Cats {\n@UseGuards(Jwt)\n@Get(":id")\none() {}\n}',
        ["GET | cats/:id | Cats.one | UseGuards | param:id"],
    ),
    "server.go": (
        'package a\nfunc main() {\nhttp.HandleFunc("POST /a/{id}", withAuth(save))\nr.GET("/b", authorize)\n'
        'm.HandleFunc("/c", c).Methods("PUT")\n}',
        [
            "POST | /a/{id} | withAuth(save) | withAuth | param:id",
            "GET | /b | authorize |  | ",
            "PUT | /c | c |  | ",
        ],
    ),
    "Spring.java": (
        '@RequestMapping("/api")\nclass Users {\n'
        '@PreAuthorize("x") @PostMapping(value = "/{id}") void save() {}\n'
        "@GetMapping void all() {}\n}",
        ["POST | /api/{id} | Users.save | PreAuthorize | param:id", "GET | /api | Users.all |  | "],
    ),
    "rails.rb": (
        'Rails.application.routes.draw do\nget "about", to: "pages#about"\nresources :users\nend',
        ["GET | about | pages#about |  | ", "ANY | users |  |  | "],
    ),
    "sinatra.rb": ('post "/in" do\nparams[:name]\nend', ["POST | /in |  |  | params"]),
    "Asp.cs": (
        '[Authorize] [Route("api")] class Users {\n[HttpGet("{id:int}")] void One() {}\n'
        "[AllowAnonymous] [HttpPost] void Join() {}\n}",
        ["GET | api/{id:int} | Users.One | Authorize | param:id", "POST | api | Users.Join |  | "],
    ),
    "Minimal.cs": (
        'app.MapGet("/a", () => 1).RequireAuthorization();',
        ["GET | /a |  | RequireAuthorization | "],
    ),
    "laravel.php": (
        "<?php Route::put('users/{id}', [Users::class, 'save'])->middleware('auth');",
        ["PUT | users/{id} | [Users::class, 'save'] | auth | param:id"],
    ),
    "actix.rs": ('#[get("/a/{id}")]\nasync fn one() {}', ["GET | /a/{id} | one |  | param:id"]),
    "axum.rs": (
        'fn app() { Router::new().route("/a", post(save)).route("/auth", get(show)) }',
        ["POST | /a | post(save) |  | ", "GET | /auth | get(show) |  | "],
    ),
    "not_routes.py": (
        '@patch("a.b")\ndef test(): client.get("/a", headers)\nd.get("/", other)\n'
        'all("/" in v for v in vs if v)\n# @app.get("/a")\npath("a", b)',
        [],
    ),
    "not_routes.js": (
        'axios.post("/a", data); await api.post("/a", data); api.put("/a", { b }); map.get("/a");',
        [],
    ),
    "not_routes.rb": ('it "works" do\nget "/users", params: {}\nend', []),
}


@pytest.mark.parametrize("path", CASES)
def test_routes(path):
    text, expected = CASES[path]
    routes = outline_of(path, text).routes
    assert [
        " | ".join([r.method, r.path, r.handler, r.guard, " ".join(r.inputs)]) for r in routes
    ] == expected
