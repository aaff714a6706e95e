// Tiles and their static props.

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

// The linear colour of a lit window.
const LAMPLIGHT = vec3f(1.0, 0.62, 0.26);
// The two ranges of a finish's last channel.
const LAST_ROOM = 0.48;
const FIRST_METALNESS = 0.52;

fn rotate(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

fn place_point(placement: Placement, point: vec3f) -> vec3f {
    return (placement.translation - view.origin.xyz) + rotate(placement.rotation, point * placement.scale);
}

@vertex
fn vertex_surface(vertex: SurfaceVertex, placement: Placement) -> Surface {
    let position = place_point(placement, vertex.position);
    let normal = rotate(placement.rotation, vertex.normal.xyz / placement.scale);
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    return Surface(clip, position, normal, vertex.uv, vertex.finish, vertex.layer);
}

// The attributes of a surface before lighting, which are also the G-buffer's contents.
struct Finish {
    // The colour, and then the roughness.
    @location(0) color: vec4f,
    // The normal, mapped to 0..1, and then one of two things: up to LAST_ROOM, a random number for
    // the room behind a window; from FIRST_METALNESS, the metalness of a model.
    @location(1) normal_room: vec4f,
}

fn finish_of(surface: Surface) -> Finish {
    // Without anisotropic filtering, a negative mip bias keeps streets from blurring.
    let bias = select(-0.8, 0.0, HIGH_QUALITY);
    let color = surface.finish * textureSampleBias(material_layers, repeating, surface.uv, surface.layer, bias);
    // Each repeat of a facade's texture is one room.
    return Finish(color, vec4f(normalize(surface.normal) * 0.5 + 0.5, hash(floor(surface.uv)) * LAST_ROOM));
}

fn light_surface(finish: Finish, position: vec3f) -> vec4f {
    let normal = finish.normal_room.xyz * 2.0 - 1.0;
    var albedo = finish.color.rgb * finish.color.rgb;
    if HIGH_QUALITY {
        // Low-frequency noise hides the repetition of the textures.
        albedo *= 0.92 + 0.16 * noise((position.xy + view.origin.xy) / 11.0);
    }
    let sun = sunlit(position, normal);
    let open = sky_visibility(position, normal);
    var color = albedo * irradiance(normal, sun, open);

    let from_eye = position - light.eye;
    let distance = length(from_eye);
    let gloss = saturate(1.0 - finish.color.a * 1.6);
    let metalness = saturate((finish.normal_room.w - FIRST_METALNESS) / (1.0 - FIRST_METALNESS));
    if gloss + metalness > 0.0 {
        let ray = from_eye / distance;
        let mirrored = reflect(ray, normal);
        let grazing = 1.0 - abs(dot(ray, normal));
        // Each room has its own brightness, and some are lit at night.
        let upright = step(abs(normal.z), 0.3) * step(finish.normal_room.w, 0.5);
        let room = mix(0.5, finish.normal_room.w / LAST_ROOM, upright);
        let glint = pow(saturate(dot(mirrored, light.toward_light)), 90.0) * sun;
        let reflected = clear_sky(mirrored) * open + light.direct * glint * 3.0;
        // Metal has no diffuse colour, but tints what it reflects: the sky above, the ground below.
        let mirror = mix(light.ambient * 0.3 * open, reflected, smoothstep(-0.2, 0.05, mirrored.z));
        color = mix(color, albedo * mix(mirror, irradiance(mirrored, sun, open) * 0.6, finish.color.a), metalness);
        color = mix(color, reflected, gloss * (0.02 + 0.14 * room * room + 0.5 * grazing * grazing * grazing));
        color += LAMPLIGHT * (light.night * gloss * upright * step(room, 0.45) * (0.4 + room));
    }
    return tone_map(hazy(color, distance));
}

@fragment
fn shade_surface(surface: Surface) -> @location(0) vec4f {
    return light_surface(finish_of(surface), surface.position);
}

// At low quality, shading is deferred: surfaces are written to a G-buffer, and each pixel is lit
// once.
@fragment
fn write_gbuffer(surface: Surface) -> Finish {
    return finish_of(surface);
}

@group(2) @binding(0) var gbuffer_color: texture_2d<f32>;
@group(2) @binding(1) var gbuffer_normal: texture_2d<f32>;
@group(2) @binding(2) var gbuffer_depth: texture_depth_2d;

@fragment
fn shade_deferred(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2u(screen.pixel.xy);
    let ahead = NEAR_M / textureLoad(gbuffer_depth, pixel, 0);
    let finish = Finish(textureLoad(gbuffer_color, pixel, 0), textureLoad(gbuffer_normal, pixel, 0));
    return light_surface(finish, light.eye + light.ray_basis * vec3f(screen.ndc, 1.0) * ahead);
}
