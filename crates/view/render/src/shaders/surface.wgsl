// Tiles and props.

struct SurfaceVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uv: vec2f,
    @location(3) finish: vec4f,
    @location(4) layer: u32,
}

struct Placement {
    @location(5) translation: vec3f,
    @location(6) rotation: vec4f,
    @location(7) scale: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) finish: vec4f,
    @location(4) @interpolate(flat) layer: u32,
}

const LAMPLIGHT = vec3f(1.0, 0.62, 0.26);

fn rotate(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

@vertex
fn place_surface(vertex: SurfaceVertex, placement: Placement) -> Surface {
    let position = (placement.translation - view.origin.xyz)
        + rotate(placement.rotation, vertex.position * placement.scale);
    let normal = rotate(placement.rotation, vertex.normal.xyz / placement.scale);
    let clip = view.clip_from_near * vec4f(position, 1.0);
    return Surface(clip, position, normal, vertex.uv, vertex.finish, vertex.layer);
}

// What a surface shows, before light.
struct Finish {
    // The colour, and then the roughness.
    @location(0) color: vec4f,
    // The normal from 0 to 1, and then a number for the room behind a window.
    @location(1) facing: vec4f,
}

fn finish_of(surface: Surface) -> Finish {
    // Without anisotropic filtering a sharper level keeps streets from smearing.
    let bias = select(-0.8, 0.0, HIGH_QUALITY);
    let color = surface.finish * textureSampleBias(material_layers, repeating, surface.uv, surface.layer, bias);
    // Each copy of a facade's texture is one room.
    return Finish(color, vec4f(normalize(surface.normal) * 0.5 + 0.5, hash(floor(surface.uv))));
}

fn light_surface(finish: Finish, position: vec3f) -> vec4f {
    let normal = finish.facing.xyz * 2.0 - 1.0;
    var albedo = finish.color.rgb * finish.color.rgb;
    if HIGH_QUALITY {
        // Broad stains hide that the textures repeat.
        albedo *= 0.92 + 0.16 * noise((position.xy + view.origin.xy) / 11.0);
    }
    let sun = sunlit(position, normal);
    let open = openness(position, normal);
    var color = albedo * irradiance(normal, sun, open);

    let from_eye = position - light.eye;
    let distance = length(from_eye);
    let gloss = saturate(1.0 - finish.color.a * 1.6);
    if gloss > 0.0 {
        let ray = from_eye / distance;
        let mirrored = reflect(ray, normal);
        let grazing = 1.0 - abs(dot(ray, normal));
        // Rooms differ, and some are lit at night.
        let upright = step(abs(normal.z), 0.3);
        let room = mix(0.5, finish.facing.w, upright);
        let glint = pow(saturate(dot(mirrored, light.toward_light)), 90.0) * sun;
        let reflected = clear_sky(mirrored) * open + light.direct * glint * 3.0;
        color = mix(color, reflected, gloss * (0.02 + 0.14 * room * room + 0.5 * grazing * grazing * grazing));
        color += LAMPLIGHT * (light.night * gloss * upright * step(room, 0.45) * (0.4 + room));
    }
    return develop(hazy(color, distance));
}

@fragment
fn shade_surface(surface: Surface) -> @location(0) vec4f {
    return light_surface(finish_of(surface), surface.position);
}

// At low quality surfaces are stored first and lit afterwards, once for each pixel.
@fragment
fn store_surface(surface: Surface) -> Finish {
    return finish_of(surface);
}

@group(2) @binding(0) var stored_color: texture_2d<f32>;
@group(2) @binding(1) var stored_facing: texture_2d<f32>;
@group(2) @binding(2) var stored_depth: texture_depth_2d;

@fragment
fn shade_stored(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2u(screen.pixel.xy);
    let ahead = NEAR_M / textureLoad(stored_depth, pixel, 0);
    let finish = Finish(textureLoad(stored_color, pixel, 0), textureLoad(stored_facing, pixel, 0));
    return light_surface(finish, light.eye + light.ray_basis * vec3f(screen.place, 1.0) * ahead);
}
